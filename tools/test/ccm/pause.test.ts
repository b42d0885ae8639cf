import { Service } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { useOneService } from './balancers.js';
import { NO_CHANGES } from './harness.js';

const w = useOneService();
const PAUSED = 'LoadBalancerPaused';
const pause = (value: string | null) =>
  w.patch({ metadata: { annotations: { 'outtree/paused': value } } });

it('changes nothing for a paused Service, says so, and catches up afterwards', async () => {
  const leaving = await w.addMachine('leaving');
  const ccm = await w.serve();
  await w.after(ccm, () => pause('True'));
  expect(await w.condition(PAUSED)).toMatchObject({ status: 'True', reason: 'Paused' });
  await w.after(ccm, () => w.patch({ spec: { ports: [{ port: 81 }] } }));
  await w.after(ccm, leaving.deleteNode);
  ccm.clock.advance(3_600_000);
  await w.after(ccm, () => pause('ture'));
  expect((await w.condition(PAUSED))?.message).toContain('"ture", which is neither');
  expect(await w.h.command('plan', '--controllers=service')).toEqual({
    code: 0,
    output: NO_CHANGES,
  });
  expect(w.mutations()).toEqual([]);

  await w.after(ccm, () => pause('false'));
  expect(await w.classic()).toMatchObject({ instances: ['one', 'two'], listeners: [{ port: 81 }] });
  expect((await w.live()).status.conditions).toBeUndefined();
});

it('makes no load balancer for a Service that is born paused', async () => {
  await w.create();
  await pause('yes');
  const ccm = await w.start();
  expect(await w.condition(PAUSED)).toBeDefined();
  expect(await w.classic()).toBeUndefined();
  await w.after(ccm, () => pause(null));
  expect(await w.classic()).toBeDefined();
});

it('keeps the load balancer of a deleted Service until the pause ends, across a restart', async () => {
  const ccm = await w.serve();
  await w.after(ccm, () => pause('true'));
  await w.after(ccm, async () =>
    w.h.client.delete(Service, await w.live()).then(() => pause('on?')),
  );
  await ccm.stop();
  await w.start();
  expect(w.mutations()).toEqual([]);
  await pause(null);
  await expect.poll(w.live).toBeUndefined();
});

it('leaves the load balancer as an orphan if a paused Service goes without its finalizer', async () => {
  const ccm = await w.serve();
  await w.after(ccm, () =>
    w.patch({ metadata: { finalizers: null, annotations: { 'outtree/paused': 'true' } } }),
  );
  await w.h.client.delete(Service, await w.live());
  await expect.poll(() => ccm.output()).toContain('Leaving the load balancer');
  expect(w.mutations()).toEqual([]);
  w.h.aws.faults.clear();
  expect((await w.h.command('orphans', '--delete')).code).toBe(0);
});
