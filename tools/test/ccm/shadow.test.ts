import type { ShadowReport } from '@outtree/controller-framework/component';
import { freePort } from '@outtree/controller-framework/testing';
import { expect, it } from 'vitest';
import { readRoute } from '../../src/shadow-process.js';
import { useOneService } from './balancers.js';

const w = useOneService();
const PATIENCE_MS = 60_000;

async function startShadow() {
  const port = await freePort();
  const ccm = await w.start(
    '--shadow',
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--authorization-always-allow-paths=/debug/shadow',
  );
  const report = async () => JSON.parse(await readRoute(port, '/debug/shadow')) as ShadowReport;
  const lasting = async () => {
    await w.after(ccm, () => ccm.clock.advance(PATIENCE_MS));
    return (await report()).disagreements.map(
      ({ change, reason }) => `${change.action} ${change.resource} ${reason}`,
    );
  };
  return { ccm, report, lasting };
}

it('would put back all that the live manager removes from a load balancer, and calls nothing', async () => {
  await (await w.serve()).stop();
  const { ccm, report, lasting } = await startShadow();
  expect(await report()).toMatchObject({
    pending: 0,
    untried: expect.arrayContaining(['service-lb-controller']) as unknown,
  });

  const { name: LoadBalancerName } = await w.classic();
  await w.h.aws.elb.deleteLoadBalancerListeners({ LoadBalancerName, LoadBalancerPorts: [80] });
  await w.h.aws.elb.deregisterInstancesFromLoadBalancer({
    LoadBalancerName,
    Instances: [{ InstanceId: w.h.cloud.machines[0]!.id }],
  });
  w.h.aws.clearCalls();
  await w.check(ccm);
  const found = await lasting();
  expect(w.mutations()).toEqual([]);
  expect((await w.live()).status.conditions).toBeUndefined();
  // The Service needs a manager for its deletion.
  w.run();
  expect(found.sort()).toEqual([
    'create listeners LoadBalancerDrift',
    'create load balancer backends LoadBalancerDrift',
  ]);
});

it.each(['classic', 'nlb'])(
  'goes on wanting an edit of a %s until the live manager applies it',
  async (type) => {
    await (await w.serve({ annotations: { type } })).stop();
    const { ccm, report, lasting } = await startShadow();
    await w.after(ccm, () => w.annotate({ 'cross-zone-load-balancing-enabled': 'true' }));
    for (let round = 0; round < 2; round++)
      expect(await lasting()).toEqual([expect.stringMatching(/attributes ServiceChanged/)]);
    expect(w.mutations()).toEqual([]);

    await w.start();
    expect(await lasting()).toEqual([]);
    expect((await report()).ended).toHaveLength(1);
  },
);
