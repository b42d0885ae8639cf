import { expect, it } from 'vitest';
import { service } from '../../../test/samples.js';
import { heldMessage } from './holds.js';
import { type Applied, isDueInFull, nextSteps } from './next-step.js';

const applied = { service: service(), nodesVersion: 1, driftCheckAt: 100 };
const overwritten = service({}, {}, { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } });

const paused = service({ annotations: { 'outtree/paused': 'false' } });
const EDIT = { reason: 'ServiceChanged' };
const NODES = { reason: 'NodesChanged', backendsOnly: true };
const DRIFT = { reason: 'LoadBalancerDrift' };

it.each([
  ['nothing has changed', service(), 1, 99, []],
  ['the selector has changed', service({}, { selector: { a: 'b' } }), 1, 0, []],
  ['the status was overwritten', overwritten, 1, 0, []],
  ['the annotation that pauses has changed', paused, 1, 0, []],
  ['a check is due', service(), 1, 100, [DRIFT]],
  ['the Nodes have changed', service(), 2, 0, [NODES]],
  ['a check is due as well', service(), 2, 100, [NODES, DRIFT]],
  ['an annotation has changed as well', service({ annotations: { a: 'b' } }), 2, 100, [EDIT]],
  ['the Service was made again', service({ uid: 'new' }), 1, 0, [EDIT]],
])('what is asked of the cloud when %s', (_, current, nodesVersion, now, steps) => {
  expect(nextSteps(current, applied, nodesVersion, now)).toEqual(steps);
});

it.each<[Partial<Applied>, object[]]>([
  [{ mustCheck: true }, [DRIFT]],
  [{ mustCheck: false }, []],
  [{ unfinished: 'LoadBalancerDrift', nodesVersion: 0 }, [NODES, DRIFT]],
  [{ unfinished: 'NodesChanged' }, [{ reason: 'NodesChanged' }]],
])('what is asked of the cloud after a sync that left %j', (left, steps) => {
  expect(nextSteps(service(), { ...applied, ...left }, 1, 0)).toEqual(steps);
});

const stuck = { proposed: new Set<string>(), refused: new Set<string>(), isStuck: true };

it.each([
  ['report', overwritten, stuck, 1, [{ ...EDIT, retry: stuck }]],
  ['report', overwritten, stuck, 2, [NODES, { ...EDIT, retry: stuck }]],
  ['report', overwritten, { ...stuck, isStuck: false }, 2, [EDIT]],
  ['report', overwritten, undefined, 1, [EDIT]],
  ['report', service(), stuck, 1, [EDIT]],
  ['report', { ...service(), status: {} }, stuck, 1, [EDIT]],
  ['repair', overwritten, stuck, 2, [EDIT]],
  ['off', overwritten, stuck, 2, [EDIT]],
] as const)('how an edit is retried under %s (%#)', (drift, current, attempt, version, steps) => {
  const left = { ...applied, unfinished: 'ServiceChanged' as const, attempt };
  expect(nextSteps(current, left, version, 0, drift)).toEqual(steps);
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
  expect(nextSteps(service({}, spec), applied, 1, 0)).toEqual([EDIT]);
});

const held = {
  ...overwritten.status,
  conditions: [{ type: 'LoadBalancerChangeHeld', message: heldMessage(service(), ['why']) }],
};

it.each([
  ['is new', service(), [EDIT]],
  ['has an address', overwritten, [{ reason: 'FirstSync' }]],
  ['has a held change', service({}, {}, held), [{ ...NODES, reason: 'FirstSync' }, DRIFT]],
  ['was edited since its hold', service({}, { ports: [] }, held), [{ reason: 'FirstSync' }]],
])('what is asked of the cloud at the first sight of a Service that %s', (_, current, steps) => {
  expect(nextSteps(current, undefined, 1, 0)).toEqual(steps);
});

it.each([
  [undefined, false],
  ['LoadBalancerDrift', false],
  ['ServiceChanged', true],
] as const)('after an unfinished %s, the whole Service is due: %s', (unfinished, isDue) => {
  expect(isDueInFull({ ...applied, unfinished }, 'repair')).toBe(isDue);
});

it('repeats a check that failed as a check', () => {
  const left = { ...applied, unfinished: 'LoadBalancerDrift', attempt: {} } as Applied;
  expect(nextSteps(service(), left, 1, 0, 'report')).toEqual([DRIFT]);
});
