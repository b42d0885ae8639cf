import type { CloudService } from '@outtree/cloud-provider-api';
import { expect, it } from 'vitest';
import { service } from '../../../test/samples.js';
import { finalizerOf } from './class.js';
import { mayOwnLoadBalancer, scopeOf, standingOf } from './standing.js';

const provider = { serves: ({ metadata }: CloudService) => !metadata.annotations?.type };
const [STANDARD, A, B] = [
  'service.kubernetes.io/load-balancer-cleanup',
  ...['a', 'b'].map(finalizerOf),
];
const by = (...finalizers: unknown[]) => ({ finalizers: ['example.com/other', ...finalizers] });
const DELETING = { deletionTimestamp: '1970-01-01T00:00:00Z' };
const EXTERNAL = { annotations: { note: 'x', type: 'external' } };
const [OF_A, OF_B] = [{ loadBalancerClass: 'a' }, { loadBalancerClass: 'b' }];
const PLAIN = { type: 'ClusterIP' };

it.each([
  ['has no class', by(), {}, 'wanted', 'foreign'],
  ['has the class', by(), OF_A, 'foreign', 'wanted'],
  ['has the class and its finalizer', by(A), OF_A, 'foreign', 'wanted'],
  ['has another class', by(B), OF_B, 'foreign', 'foreign'],
  ['has another type', by(), PLAIN, 'plain', 'plain'],
  ['is deleted before anyone saw it', DELETING, OF_A, 'foreign', 'plain'],
  ['is deleted', { ...DELETING, ...by(STANDARD) }, {}, 'unwanted', 'foreign'],
  ['is deleted with the class', { ...DELETING, ...by(A) }, OF_A, 'foreign', 'unwanted'],
  ['has lost its type', by(STANDARD), PLAIN, 'unwanted', 'foreign'],
  ['has lost its type, and so the class', by(A), PLAIN, 'foreign', 'unwanted'],
  ['got the class before its clean-up', by(STANDARD), OF_A, 'unwanted', 'blocked'],
  ['came from another class before its clean-up', by(B), OF_A, 'foreign', 'blocked'],
  ['went to another class before its clean-up', by(A), OF_B, 'foreign', 'unwanted'],
  ['lost the class before its clean-up', by(A), {}, 'wanted', 'foreign'],
  ['lost the class, and was adopted', by(A, STANDARD), {}, 'wanted', 'foreign'],
  ['was adopted, and is deleted', { ...DELETING, ...by(A, STANDARD) }, {}, 'unwanted', 'unwanted'],
  ['was adopted, and has lost its type', by(A, STANDARD), PLAIN, 'unwanted', 'unwanted'],
  ['was adopted, and has the class again', by(A, STANDARD), OF_A, 'unwanted', 'blocked'],
  ['is left to another controller', EXTERNAL, {}, 'delegated', 'foreign'],
  ['is left to one in spite of the class', EXTERNAL, OF_A, 'foreign', 'blocked'],
  ['went from the class to one', { ...EXTERNAL, ...by(A, STANDARD) }, {}, 'delegated', 'unwanted'],
])('what a Service that %s is without the flag, and with it', (_, metadata, spec, ...expected) => {
  const given = service(metadata, spec);
  expect(['', 'a'].map((name) => standingOf(given, scopeOf(name, provider)).is)).toEqual(expected);
});

it('cleans up after a Service whose finalizer was stripped', () => {
  expect(standingOf(service({}, PLAIN), scopeOf('a'), true)).toEqual({ is: 'unwanted' });
});

it.each([undefined, {}])('serves every Service of its class with the provider %j', (given) => {
  expect(standingOf(service(EXTERNAL, OF_A), scopeOf('a', given))).toEqual({ is: 'wanted' });
});

it.each([
  [by(STANDARD), provider, 'AwaitingOtherManager', `finalizer ${STANDARD}`],
  [EXTERNAL, provider, 'LoadBalancerNotServed', 'annotation type is "external"'],
  [
    { annotations: { type: 'x'.repeat(51) } },
    provider,
    'LoadBalancerNotServed',
    `"${'x'.repeat(50)}"`,
  ],
  [EXTERNAL, { serves: () => false }, 'LoadBalancerNotServed', 'The cloud provider leaves'],
])('says what blocks a Service with %j', (metadata, given, reason, cause) => {
  expect(standingOf(service(metadata, OF_A), scopeOf('a', given))).toMatchObject({
    problem: { reason, message: expect.stringContaining(cause) as string },
  });
});

it.each([
  [{}, {}, true],
  [{}, OF_B, true],
  [by(STANDARD), PLAIN, true],
  [by(A), PLAIN, true],
  [by(), PLAIN, false],
  [{}, PLAIN, false],
])('whether a Service with %j and %j may own a load balancer', (metadata, spec, owns) => {
  expect(mayOwnLoadBalancer(service(metadata, spec))).toBe(owns);
});
