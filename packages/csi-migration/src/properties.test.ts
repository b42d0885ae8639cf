import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  affinityZones,
  canonicalUniqueName,
  CSI_DRIVER,
  CSI_ZONE_KEY,
  IN_TREE_PLUGIN,
  inlineVolumeToCsi,
  type PersistentVolume,
  storageClassToCsi,
  TranslationError,
  volumeToCsi,
  volumeToInTree,
} from './index.js';

fc.configureGlobal({ seed: 20_170_301, numRuns: 300 });

const ZONES = ['us-east-1a', 'us-east-1b', 'us-east-1c', 'us-east-1-bos-1a'];
const ZONE_KEYS = ['topology.kubernetes.io/zone', 'failure-domain.beta.kubernetes.io/zone'];
const REGION_KEYS = ZONE_KEYS.map((key) => key.replace('zone', 'region'));

const plain = { noNullPrototype: true };
const zones = fc.shuffledSubarray(ZONES, { minLength: 1 });
const zoneKey = fc.constantFrom(...ZONE_KEYS);
const handle = fc.stringMatching(/^vol-[0-9a-f]{8,17}$/);
const idPrefix = fc.constantFrom('', 'aws:///', 'aws://us-east-1a/');
const unknownField = fc.jsonValue({ maxDepth: 2 });

const source = fc.record(
  {
    volumeID: fc.tuple(idPrefix, handle).map((parts) => parts.join('')),
    fsType: fc.constantFrom('ext4', 'xfs'),
    readOnly: fc.constant(true),
    partition: fc.integer({ min: 1, max: 255 }),
  },
  { ...plain, requiredKeys: ['volumeID'] },
);

const onDisk = { key: 'disk', operator: 'In', values: ['ssd'] };
const zonalTerm = fc.tuple(zoneKey, zones, fc.subarray([onDisk])).map(([key, values, others]) => ({
  matchExpressions: [...others, { key, operator: 'In', values }],
}));

const zonalVolume = fc
  .tuple(source, fc.array(zonalTerm, { minLength: 1, maxLength: 3 }), unknownField)
  .map(([awsElasticBlockStore, terms, future]) => ({
    future,
    metadata: { name: 'pv', future },
    spec: {
      awsElasticBlockStore,
      future,
      nodeAffinity: {
        future,
        required: { future, nodeSelectorTerms: terms.map((term) => ({ ...term, future })) },
      },
    },
  }));

const storageClass = fc.record(
  {
    provisioner: fc.constant(IN_TREE_PLUGIN),
    parameters: fc.record(
      { fsType: fc.constant('xfs'), iopsPerGB: fc.nat().map(String), type: fc.string() },
      { ...plain, requiredKeys: [] },
    ),
    allowedTopologies: fc.array(
      fc
        .tuple(zoneKey, zones)
        .map(([key, values]) => ({ matchLabelExpressions: [{ key, values }] })),
      { maxLength: 2 },
    ),
  },
  plain,
);

/** The Nodes that a scheduler would allow, out of one of each kind that has all three zone keys. */
function fittingNodes({ spec }: PersistentVolume): object[] {
  const nodes = ZONES.flatMap((zone) =>
    ['ssd', 'hdd'].map((disk): Record<string, string> => ({
      disk,
      ...Object.fromEntries([CSI_ZONE_KEY, ...ZONE_KEYS].map((key) => [key, zone])),
      ...Object.fromEntries(REGION_KEYS.map((key) => [key, 'us-east-1'])),
    })),
  );
  return nodes.filter((labels) =>
    spec!.nodeAffinity!.required!.nodeSelectorTerms.some((term) =>
      term.matchExpressions!.every(({ key, values }) => values!.includes(labels[key]!)),
    ),
  );
}

function objectsIn(value: unknown): Record<string, unknown>[] {
  if (typeof value !== 'object' || value === null) return [];
  return [value as Record<string, unknown>, ...Object.values(value).flatMap(objectsIn)];
}

function expectUntouched<T>(input: T, translate: (input: T) => unknown) {
  const inputObjects = objectsIn(input).map(Object.freeze);
  expect(objectsIn(translate(input)).filter((part) => inputObjects.includes(part))).toEqual([]);
}

/** With one zone key throughout, as provisioners write them. */
const provisioned = zonalVolume.filter(
  (volume) => !ZONE_KEYS.every((key) => JSON.stringify(volume).includes(key)),
);

test('no translation changes its input, or shares an object with it', () => {
  fc.assert(
    fc.property(provisioned, storageClass, (volume, inTreeClass) => {
      expectUntouched(volume, volumeToCsi);
      expectUntouched(volumeToCsi(volume), volumeToInTree);
      expectUntouched(volume.spec, inlineVolumeToCsi);
      expectUntouched(inTreeClass, storageClassToCsi);
    }),
  );
});

test('a volume fits the same Nodes after translation', () => {
  fc.assert(
    fc.property(zonalVolume, (volume) => {
      expect(fittingNodes(volumeToCsi(volume))).toEqual(fittingNodes(volume));
      expect(affinityZones(volumeToCsi(volume))).toEqual(affinityZones(volume));
    }),
  );
});

test('a round trip keeps the disk, its mount settings, its Nodes and unknown fields', () => {
  const unknownFields = (volume: unknown) =>
    objectsIn(volume).flatMap((part) => ('future' in part ? [part.future] : []));
  fc.assert(
    fc.property(provisioned, (volume) => {
      const { volumeID, ...mount } = volume.spec.awsElasticBlockStore;
      const back = volumeToInTree(volumeToCsi(volume));
      expect(back.spec.awsElasticBlockStore).toEqual({
        volumeID: volumeID.split('/').at(-1),
        ...mount,
      });
      expect(fittingNodes(back)).toEqual(fittingNodes(volume));
      expect(unknownFields(back)).toEqual(unknownFields(volume));
      expect(volumeToInTree(volumeToCsi(back))).toEqual(back);
    }),
  );
});

test('a volume has one name, inline or not, in-tree or not', () => {
  fc.assert(
    fc.property(source, (awsElasticBlockStore) => {
      const { csi } = volumeToCsi({ spec: { awsElasticBlockStore } }).spec;
      expect(inlineVolumeToCsi({ awsElasticBlockStore }).spec.csi).toEqual(csi);
      expect(canonicalUniqueName(`${IN_TREE_PLUGIN}/${awsElasticBlockStore.volumeID}`)).toBe(
        `kubernetes.io/csi/${CSI_DRIVER}^${csi.volumeHandle}`,
      );
    }),
  );
});

test('translating a class twice changes nothing more', () => {
  fc.assert(
    fc.property(storageClass, (inTreeClass) => {
      const once = storageClassToCsi(inTreeClass);
      expect(storageClassToCsi(once)).toEqual(once);
    }),
  );
});

test('garbage in any field gives a result or a TranslationError', () => {
  let refusals = 0;
  const damage = fc.tuple(fc.nat(), fc.oneof(fc.constant(null), unknownField));
  function translateDamaged<T>(
    intact: T,
    [position, garbage]: [number, unknown],
    translate: (input: T) => unknown,
  ) {
    const input = JSON.parse(JSON.stringify(intact)) as T;
    const fields = objectsIn(input).flatMap((part) => Object.keys(part).map((k) => ({ part, k })));
    const { part, k } = fields[position % fields.length]!;
    part[k] = garbage;
    try {
      translate(input);
    } catch (error) {
      expect(error).toBeInstanceOf(TranslationError);
      refusals++;
    }
  }
  fc.assert(
    fc.property(provisioned, storageClass, damage, (volume, inTreeClass, where) => {
      translateDamaged(volume, where, volumeToCsi);
      translateDamaged(volumeToCsi(volume), where, volumeToInTree);
      translateDamaged(inTreeClass, where, storageClassToCsi);
    }),
    { numRuns: 1500 },
  );
  expect(refusals).toBeGreaterThan(1000);
});
