import { setTimeout as sleep } from 'node:timers/promises';
import { startProcess } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { ccmCommand } from '../../src/managers.js';
import { createService } from '../../src/parity/fixtures/load-balancers.js';
import { startHarness } from './harness.js';

const RENEW_DEADLINE_MS = 10_000;

it('a leader that is paused between two attempts makes no other once its Lease is in doubt', async () => {
  const h = await startHarness();
  onTestFinished(() => h.cluster.stop());
  await h.cloud.addMachine('edge');
  await createService(h.client, 'default', 'web', 0, {});
  const isCreate = ({ action }: { action: string }) => action === 'CreateLoadBalancer';
  const attempts = () => h.aws.calls.filter(isCreate).length;
  const endThrottling = h.aws.faults.fail(isCreate, { code: 'Throttling', status: 400 });
  const { program, args, env } = await ccmCommand('ours', h.cluster, h.cloud, [
    '--controllers=service',
    // The next attempt is then due before the next renewal.
    '--leader-elect-retry-period=8s',
  ]);
  const ccm = startProcess(program, args, { env });
  onTestFinished(() => ccm.stop().then(() => undefined));

  // The wait after the sixth is 1.6 s.
  await ccm.waitFor('it is throttled', () => attempts() >= 6);
  await sleep(300);
  ccm.signal('SIGSTOP');
  await sleep(RENEW_DEADLINE_MS);
  endThrottling();
  const before = attempts();
  ccm.signal('SIGCONT');
  expect(await ccm.exited).toBe(1);
  await sleep(500);
  expect(attempts()).toBe(before);
});
