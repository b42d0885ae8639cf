import { describe, expect, test } from 'vitest';
import { certificateArn } from '../../src/aws/index.js';
import { useOneBalancer } from './balancers.js';
import { recordingCall } from './harness.js';
import { KINDS, nameOf, NLB, service } from './services.js';
import { paths } from './traffic.js';

const { world, call, setUp, restart, balancer, nlb } = useOneBalancer();

const name = nameOf(service(1));
const REPLACED = { internal: 'true', 'allow-replacement': 'true' };
const SERVING = ['80>node-1:30001', '80>node-2:30001'];

describe.each(KINDS)('%s', (_, kind) => {
  test.each([
    ['R&D', { 'additional-resource-tags': 'team=R&D' }],
    ['CertificateNotFound', { 'ssl-cert': `${certificateArn()}-typo` }],
  ])('is not replaced by one that would be refused for %s', async (cause, suffixes) => {
    const { ensure } = await setUp();
    const { ingress } = await ensure(service(1, kind));
    await expect(ensure(service(1, { ...kind, ...REPLACED, ...suffixes }))).rejects.toMatchObject({
      message: expect.stringContaining(cause) as string,
      partial: { ingress },
    });
    expect(await balancer()).toMatchObject({ scheme: 'internet-facing' });
    expect(await paths(world.aws, name)).toEqual(SERVING);
  });

  test('is replaced without a doubt once the invalid setting beside the edit is mended', async () => {
    const { nodes, ensure, loadBalancers } = await setUp();
    await ensure(service(1, kind));
    const tagged = (team: string) =>
      service(1, { ...kind, ...REPLACED, 'additional-resource-tags': `team=${team}` });
    await expect(ensure(tagged('R&D'))).rejects.toThrow('R&D');
    const asking = recordingCall();
    await loadBalancers.ensure(tagged('RD'), nodes, asking);
    expect(asking.changes.filter(({ doubt }) => doubt)).toEqual([]);
    expect(await balancer()).toMatchObject({ scheme: 'internal' });
  });

  test('leaves no trial behind when the edit is undone', async () => {
    const { nodes, ensure } = await setUp();
    await ensure(service(1, kind));
    const before = await world.aws.inventory();
    const allow = world.aws.faults.fail('DeleteLoadBalancer', { code: 'Refused' });
    await expect(ensure(service(1, { ...kind, ...REPLACED }))).rejects.toThrow('Refused');
    allow();
    await (await restart(nodes)).ensure(service(1, kind));
    expect(await world.aws.inventory()).toEqual(before);
  });

  test('gives up its host name if the successor is refused all the same', async () => {
    const { ensure } = await setUp();
    await ensure(service(1, kind));
    const allow = world.aws.faults.fail(
      ({ action, params }) =>
        action === 'CreateLoadBalancer' && Object.values(params).includes(name),
      { code: 'TooManyLoadBalancers' },
    );
    for (let n = 0; n < 2; n++)
      await expect(ensure(service(1, { ...kind, ...REPLACED }))).rejects.toMatchObject({
        partial: { ingress: [] },
      });
    allow();
    await ensure(service(1, { ...kind, ...REPLACED }));
    expect(await paths(world.aws, name)).toEqual(SERVING);
  });

  test('keeps its successor at a second edit, while reads still show the old one', async () => {
    const { ensure } = await setUp();
    await ensure(service(1, kind));
    const catchUp = world.aws.faults.lagReads(60_000);
    await ensure(service(1, { ...kind, ...REPLACED }));
    world.aws.clearCalls();
    const edited = service(1, { ...kind, ...REPLACED, 'healthcheck-healthy-threshold': '4' });
    await ensure(edited).catch((error: unknown) =>
      expect(error).toMatchObject({ name: 'RetryLaterError' }),
    );
    expect(world.mutations().filter((action) => action.startsWith('Delete'))).toEqual([]);
    catchUp();
    await ensure(edited);
    expect(await balancer()).toMatchObject({ scheme: 'internal' });
    expect(await paths(world.aws, name)).toEqual(SERVING);
  });

  test('is replaced though the provider dies after every change', async () => {
    const { nodes, ensure } = await setUp();
    await ensure(service(1, { ...kind, ...REPLACED }));
    const expected = await world.aws.inventory();
    await ensure(service(1, { ...kind, 'allow-replacement': 'true' }));
    for (let deaths = 0, done = false; !done; deaths++) {
      expect(deaths).toBeLessThan(30);
      const death = new AbortController();
      let made = 0;
      const onChange = () => {
        if (made++ === 1) death.abort();
        death.signal.throwIfAborted();
      };
      const { loadBalancers } = await restart(nodes);
      await loadBalancers
        .ensure(
          service(1, { ...kind, ...REPLACED }),
          nodes,
          recordingCall({ signal: death.signal, onChange }),
        )
        .catch((error: unknown) => expect(error).toBe(death.signal.reason));
      done = !death.signal.aborted;
    }
    expect(await world.aws.inventory()).toEqual(expected);
  });
});

describe('NLB', () => {
  test('of an endpoint service keeps serving, and is rehearsed only once', async () => {
    const { ensure, loadBalancers } = await setUp();
    await ensure(service(1, NLB));
    world.aws.settings.endpointServices = [name];
    const before = await world.aws.inventory();
    world.aws.clearCalls();
    for (let n = 0; n < 2; n++)
      await expect(ensure(service(1, { ...NLB, ...REPLACED }))).rejects.toThrow('ResourceInUse');
    expect(world.count('CreateLoadBalancer')).toBe(1);
    await expect(loadBalancers.delete(service(1, NLB), call)).rejects.toThrow('ResourceInUse');
    expect(await world.aws.inventory()).toEqual(before);
  });

  test('whose successor keeps being refused is soon rehearsed only once an hour', async () => {
    const { ensure } = await setUp();
    await ensure(service(1, NLB));
    world.aws.faults.fail('CreateLoadBalancer', { code: 'Refused' });
    world.aws.clearCalls();
    for (let n = 0; n < 9; n++) {
      if (n === 8) world.skippedMs = 3_600_000;
      await expect(ensure(service(1, { ...NLB, ...REPLACED }))).rejects.toThrow('Refused');
    }
    expect(world.count('CreateLoadBalancer')).toBe(7);
  });

  test("gives out the successor's name in place of a dead one, though it has no listener yet", async () => {
    const { ensure } = await setUp();
    const { ingress } = await ensure(service(1, NLB));
    world.aws.faults.fail(
      ({ action, params }) => action === 'CreateListener' && JSON.stringify(params).includes(name),
      { code: 'Refused' },
    );
    const edited = {
      ...service(1, { ...NLB, ...REPLACED }),
      status: { loadBalancer: { ingress } },
    };
    const error = await ensure(edited).catch((thrown: unknown) => thrown);
    const { DNSName: hostname } = (await world.aws.elbv2.describeLoadBalancers({}))
      .LoadBalancers![0]!;
    expect([{ hostname }]).not.toEqual(ingress);
    expect(error).toMatchObject({ partial: { ingress: [{ hostname }] } });
  });

  test('is not replaced for an Elastic IP that it could not get', async () => {
    world.useOurPolicy();
    const { ensure } = await setUp();
    const { AllocationId } = await world.aws.ec2.allocateAddress({ Domain: 'vpc' });
    await ensure(service(1, NLB));
    const before = await nlb();
    const pinned = (id: string) =>
      service(1, { ...NLB, 'allow-replacement': 'true', 'eip-allocations': id });
    await expect(ensure(pinned('eipalloc-0123abcd'))).rejects.toThrow(
      'InvalidAllocationID.NotFound',
    );
    expect(await nlb()).toEqual(before);
    await ensure(pinned(AllocationId!));
    expect(await balancer()).toMatchObject({ addresses: { 'public-a': AllocationId } });
  });
});
