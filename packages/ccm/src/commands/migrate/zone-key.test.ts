import { expect, it } from 'vitest';
import { nativeClass, nativeVolume } from './native.js';

const ZONE = 'topology.kubernetes.io/zone';
const BETA = 'failure-domain.beta.kubernetes.io/zone';
const DRIVERS = 'topology.ebs.csi.aws.com/zone';

const requiring = (...keys: string[]) => ({
  matchExpressions: keys.map((key) => ({ key, operator: 'In', values: ['a'] })),
});
const BY_NAME = { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['n'] }] };
const affinity = (terms?: object[]) => terms && { required: { nodeSelectorTerms: terms } };

it.each<[string, object[] | undefined, object, string | undefined, object[] | undefined]>([
  ['the standard key', [requiring(ZONE, 'pool')], {}, undefined, [requiring(ZONE, 'pool')]],
  ['the beta key', [requiring(BETA), BY_NAME], {}, undefined, [requiring(ZONE), BY_NAME]],
  [
    'both keys',
    [requiring(ZONE), requiring(BETA)],
    {},
    undefined,
    [requiring(ZONE), requiring(ZONE)],
  ],
  ["the driver's key", [requiring(DRIVERS)], {}, 'a', [requiring(ZONE)]],
  ['only a label', undefined, { [BETA]: 'a' }, undefined, [requiring(ZONE)]],
  ['only the zone of its disk', undefined, {}, 'a', [requiring(ZONE)]],
  ['no zone', undefined, {}, undefined, undefined],
])('the native affinity of a volume with %s', (_, terms, labels, zone, expected) => {
  const spec = { awsElasticBlockStore: { volumeID: 'vol-1' }, nodeAffinity: affinity(terms) };
  const native = nativeVolume({ metadata: { name: 'db', labels }, spec } as never, zone);
  expect(native.spec.nodeAffinity).toEqual(affinity(expected));
});

const term = (allowed: Record<string, string>) => ({
  matchLabelExpressions: Object.entries(allowed).map(([key, text]) => ({
    key,
    values: text.split(','),
  })),
});
const allowing = (...terms: Record<string, string>[]) => ({ allowedTopologies: terms.map(term) });
const translated = (fields: object) =>
  nativeClass({ metadata: { name: 'fast' }, provisioner: 'kubernetes.io/aws-ebs', ...fields });

it.each<[object, { allowedTopologies?: object[] }]>([
  [{}, {}],
  [{ parameters: { zones: 'a, b' } }, allowing({ [ZONE]: 'a,b' })],
  [
    allowing({ pool: 'x', [ZONE]: 'a' }, { pool: 'y' }),
    allowing({ pool: 'x', [ZONE]: 'a' }, { pool: 'y' }),
  ],
  [allowing({ [BETA]: 'a' }, { [ZONE]: 'a' }), allowing({ [ZONE]: 'a' })],
  [allowing({ [BETA]: 'a,b,c', [ZONE]: 'b,c', [DRIVERS]: 'a,b' }), allowing({ [ZONE]: 'b' })],
])('the native topologies of a class with %j', (fields, { allowedTopologies }) => {
  expect(translated(fields).allowedTopologies).toEqual(allowedTopologies);
});

it('refuses a class whose zone keys contradict each other', () => {
  expect(() => translated(allowing({ [BETA]: 'a', [ZONE]: 'b' }))).toThrow(
    'allowedTopologies[0]: allows no zone',
  );
});
