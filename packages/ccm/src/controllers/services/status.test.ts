import type { Service } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { service } from '../../../test/samples.js';
import { statusPatch } from './status.js';

const served = service({}, {}, { loadBalancer: { ingress: [{ ip: '192.0.2.1', ipMode: 'VIP' }] } });

it('writes nothing over a healthy status', () => {
  expect(statusPatch(served, { ingress: [{ ip: '192.0.2.1' }], problems: [] }, 0)).toBeUndefined();
});

it('writes a failure once, though its words change', () => {
  const failed = (message: string) => ({
    problems: [{ reason: 'SyncLoadBalancerFailed', message }],
  });
  const { status } = statusPatch(served, failed('request 1'), 0) as Service;
  expect(status.conditions).toMatchObject([{ type: 'LoadBalancerApplied', status: 'False' }]);
  expect(statusPatch({ ...served, status }, failed('request 2'), 0)).toBeUndefined();
});

it('writes a failure again when its cause changes, and no more than the server takes', () => {
  const failed = (message: string) => ({
    problems: [{ reason: 'SyncLoadBalancerFailed', message }],
  });
  const { status } = statusPatch(served, failed('Throttling'), 0) as Service;
  const next = statusPatch({ ...served, status }, failed('€'.repeat(40_000)), 0) as Service;
  expect(Buffer.byteLength(next.status.conditions![0]!.message)).toBeLessThanOrEqual(32_768);
});
