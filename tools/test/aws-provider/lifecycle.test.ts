import { type CloudService, RetryLaterError } from '@outtree/cloud-provider-api';
import { beforeEach, describe, expect, test } from 'vitest';
import { certificateArn, type GlobalKeys } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { KINDS, nameOf, NLB, service, type Suffixes, tcp } from './services.js';

const world = useAws({ zones: 1, longestSleepMs: 1 });
const call = recordingCall();

const TLS = {
  'ssl-cert': certificateArn(),
  'ssl-ports': '443',
  'ssl-negotiation-policy': 'ELBSecurityPolicy-TLS-1-2-2017-01',
};
const FIRST = { ports: [tcp(80, 30080), tcp(81, 30081)] };
const SECOND = {
  ports: [tcp(80, 31080), tcp(443, 31443)],
  loadBalancerSourceRanges: ['192.0.2.0/24'],
  externalTrafficPolicy: 'Local',
  healthCheckNodePort: 32000,
};
const MANAGED = { NLBSecurityGroupMode: 'Managed' };

interface Story {
  keys?: GlobalKeys;
  first: Suffixes;
  second: (groups: [string, string]) => Suffixes;
}

const STORIES: [string, Story][] = [
  [
    'classic ELB',
    {
      first: {},
      second: () => ({ ...TLS, 'proxy-protocol': '*', 'connection-idle-timeout': '90' }),
    },
  ],
  [
    'classic ELB that borrows a group',
    { first: {}, second: ([a, b]) => ({ 'security-groups': a, 'extra-security-groups': b }) },
  ],
  [
    'NLB',
    { first: NLB, second: () => ({ ...NLB, ...TLS, 'cross-zone-load-balancing-enabled': 'true' }) },
  ],
  [
    'NLB with a group',
    { keys: MANAGED, first: NLB, second: ([a]) => ({ ...NLB, 'security-groups': a }) },
  ],
];

describe.each(STORIES)('%s', (_, { keys, first, second }) => {
  // kOps does not allow SetSecurityGroups.
  if (keys) beforeEach(world.useOurPolicy);

  async function setUp() {
    const nodes = await world.launchNodes(2);
    const suffixes = second([await world.createGroup('a'), await world.createGroup('b')]);
    world.aws.settings.refusalsAfterRelease = 0;
    world.aws.faults.allowOnlyDocumentedPolicy();
    const [before, after] = [service(1, first, FIRST), service(1, suffixes, SECOND)];

    /** Runs in a new provider, which dies after `limit` changes. False if it did. */
    async function run(wanted: CloudService | 'deleted', limit = Infinity) {
      const { loadBalancers } = await world.start(keys);
      const death = new AbortController();
      let made = 0;
      const mortal = recordingCall({
        signal: death.signal,
        onChange() {
          if (made++ === limit) death.abort();
          death.signal.throwIfAborted();
        },
      });
      // By the time of deletion, nothing in the Service says what was made for it.
      const work =
        wanted === 'deleted'
          ? loadBalancers.delete(service(1, {}, { type: 'ClusterIP', ports: [] }), mortal)
          : loadBalancers.ensure(wanted, wanted === before ? nodes : nodes.slice(1), mortal);
      await work.catch((error: unknown) => {
        if (!death.signal.aborted) throw error;
      });
      return !death.signal.aborted;
    }
    return { before, after, run, empty: await world.aws.inventory() };
  }

  test('reaches the same state when killed after every change, and then rests', async () => {
    const { before, after, run, empty } = await setUp();
    const stages = [before, after, before, 'deleted'] as const;
    const expected = [];
    for (const stage of stages) {
      await run(stage);
      expected.push(await world.aws.inventory());
      world.aws.clearCalls();
      await run(stage);
      expect(world.mutations()).toEqual([]);
    }
    expect(expected.at(-1)).toEqual(empty);
    expect(expected[2]!.securityGroups).toEqual(expected[0]!.securityGroups);

    for (const [index, stage] of stages.entries()) {
      let deaths = 0;
      while (!(await run(stage, 1))) expect(++deaths).toBeLessThan(30);
      expect(deaths).toBeGreaterThan(0);
      expect(await world.aws.inventory()).toEqual(expected[index]);
    }
  });

  test('leaks nothing when deleted after any part of a create or an update', async () => {
    const { before, after, run, empty } = await setUp();
    for (const updating of [false, true]) {
      for (let limit = 1, finished = false; !finished; limit++) {
        if (updating) await run(before);
        finished = await run(updating ? after : before, limit);
        await run('deleted');
        expect(await world.aws.inventory()).toEqual(empty);
      }
    }
  });

  test('plans the changes that it then makes', async () => {
    const nodes = await world.launchNodes(1);
    const suffixes = second([await world.createGroup('a'), await world.createGroup('b')]);
    world.aws.settings.refusalsAfterRelease = 0;
    const { loadBalancers } = await world.start(keys);
    const [before, after] = [service(1, first, FIRST), service(1, suffixes, SECOND)];
    const summary = ({ changes }: typeof call) =>
      new Set(changes.map(({ action, resource, name }) => `${action} ${resource} ${name}`));

    for (const stage of [before, after, undefined]) {
      const [plan, real] = [recordingCall({ planning: true }), recordingCall()];
      const act = (each: typeof call) =>
        stage ? loadBalancers.ensure(stage, nodes, each) : loadBalancers.delete(after, each);
      world.aws.clearCalls();
      await act(plan);
      expect(world.mutations()).toEqual([]);
      await act(real);
      expect(real.changes).toHaveLength(world.mutations().length);
      expect(summary(plan)).toEqual(summary(real));
      expect(new Set(plan.changes.map((change) => JSON.stringify(change))).size).toBe(
        plan.changes.length,
      );
    }
  });
});

describe.each(KINDS)('%s', (_, kind) => {
  test('leaves nothing behind when the account is out of load balancers', async () => {
    const nodes = await world.launchNodes(1);
    const empty = await world.aws.inventory();
    const { loadBalancers } = await world.start(MANAGED);
    world.aws.faults.fail('CreateLoadBalancer', { code: 'TooManyLoadBalancers' });
    await expect(loadBalancers.ensure(service(1, kind), nodes, call)).rejects.toThrow(
      'TooManyLoadBalancers',
    );
    expect(await world.aws.inventory()).not.toEqual(empty);
    await loadBalancers.delete(service(1, kind), call);
    expect(await world.aws.inventory()).toEqual(empty);
  });

  test('survives the loss of the first reply to every action', async () => {
    const nodes = await world.launchNodes(1);
    const empty = await world.aws.inventory();
    const { loadBalancers } = await world.start();
    const seen = new Set<string>();
    world.aws.faults.loseReply(({ action }) => !seen.has(action) && Boolean(seen.add(action)));
    const ensure = () => loadBalancers.ensure(service(1, kind), nodes, call);
    const { ingress } = await ensure().catch((error: unknown) => {
      expect(error).toBeInstanceOf(RetryLaterError);
      return ensure().catch(ensure);
    });
    expect(await loadBalancers.get(service(1, kind), call)).toEqual(ingress);
    await loadBalancers.delete(service(1, kind), call);
    expect(await world.aws.inventory()).toEqual(empty);
    expect(await loadBalancers.get(service(1, kind), call)).toBeUndefined();
  });

  test('is found whole, and deleted whole, from pages that are empty or short', async () => {
    const nodes = await world.launchNodes(2);
    const empty = await world.aws.inventory();
    const wanted = service(1, kind, FIRST);
    await (await world.start()).loadBalancers.ensure(wanted, nodes, call);
    world.aws.faults.shortPages();
    world.aws.clearCalls();
    const { loadBalancers } = await world.start();
    await loadBalancers.ensure(wanted, nodes, call);
    expect(world.mutations()).toEqual([]);
    await loadBalancers.delete(wanted, call);
    expect(await world.aws.inventory()).toEqual(empty);
  });

  test('waits for new resources to become visible, and does not take them for gone', async () => {
    const nodes = await world.launchNodes(1);
    const empty = await world.aws.inventory();
    const { loadBalancers } = await world.start();
    world.aws.faults.hideNew({ calls: 2 });
    await loadBalancers.ensure(service(1, kind), nodes, call);
    world.aws.faults.clear();
    const show = world.aws.faults.hide(nameOf(service(1)));
    await expect(loadBalancers.delete(service(1, kind), call)).rejects.toThrow(
      'does not list it yet',
    );
    show();
    await loadBalancers.delete(service(1, kind), call);
    expect(await world.aws.inventory()).toEqual(empty);
  });

  test('asks to be called again while AWS holds on to the security group', async () => {
    const empty = await world.aws.inventory();
    const { loadBalancers } = await world.start(MANAGED);
    await loadBalancers.ensure(service(1, kind), [], call);
    world.aws.settings.refusalsAfterRelease = 4;
    await expect(loadBalancers.delete(service(1, kind), call)).rejects.toThrow(RetryLaterError);
    await loadBalancers.delete(service(1, kind), call);
    expect(await world.aws.inventory()).toEqual(empty);
  });
});
