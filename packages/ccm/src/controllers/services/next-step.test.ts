import { expect, it } from 'vitest';
import { service } from '../../../test/samples.js';
import { nextDriftCheck, nextStep } from './next-step.js';

const applied = { service: service(), nodesVersion: 1, driftCheckAt: 100 };
const overwritten = service({}, {}, { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } });

it.each([
  ['nothing has changed', service(), 1, 99, undefined],
  ['the selector has changed', service({}, { selector: { a: 'b' } }), 1, 0, undefined],
  ['the status was overwritten', overwritten, 1, 0, undefined],
  ['the Nodes have changed', service(), 2, 0, 'update-backends'],
  ['a check is due as well', service(), 2, 100, 'check-drift'],
  ['an annotation has changed as well', service({ annotations: { a: 'b' } }), 2, 100, 'ensure'],
  ['the Service was made again', service({ uid: 'new' }), 1, 0, 'ensure'],
])('what is asked of the cloud when %s', (_, current, nodesVersion, now, step) => {
  expect(nextStep(current, applied, nodesVersion, now)).toBe(step);
});

it.each([
  { type: 'NodePort' },
  { ports: [{ port: 1 }] },
  { loadBalancerSourceRanges: ['10.0.0.0/8'] },
  { sessionAffinity: 'ClientIP' },
  { loadBalancerIP: '192.0.2.1' },
  { externalIPs: ['192.0.2.1'] },
  { ipFamilies: ['IPv6'] },
  { externalTrafficPolicy: 'Local' },
  { healthCheckNodePort: 32000 },
])('syncs in full after the change %j', (spec) => {
  expect(nextStep(service({}, spec), applied, 1, 0)).toBe('ensure');
});

it('syncs in full the first time', () => {
  expect(nextStep(service(), undefined, 1, 0)).toBe('ensure');
});

it.each([
  [599, 300, 600],
  [600, 300, 900],
  [600, 0, Infinity],
])('at %i, with the period %i, puts the next check for drift at %d', (now, periodMs, at) => {
  expect(nextDriftCheck(now, periodMs)).toBe(at);
});
