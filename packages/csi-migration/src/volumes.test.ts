import { describe, expect, test } from 'vitest';
import {
  affinityZones,
  CSI_ZONE_KEY as CSI,
  inlineVolumeToCsi,
  isMigratableInlineVolume,
  isMigratableVolume,
  type PersistentVolume,
  volumeToCsi,
  volumeToInTree,
} from './index.js';

const [ZONE, REGION] = ['topology.kubernetes.io/zone', 'topology.kubernetes.io/region'];
const BETA_ZONE = 'failure-domain.beta.kubernetes.io/zone';
const BETA_REGION = 'failure-domain.beta.kubernetes.io/region';
const [A, B, FAR] = ['us-east-1a', 'us-east-1b', 'eu-west-2a'];
const TERMS = 'spec.nodeAffinity.required.nodeSelectorTerms';

const ebs = { awsElasticBlockStore: { volumeID: `aws://${FAR}/vol-1` } };
const csi = { csi: { driver: 'ebs.csi.aws.com', volumeHandle: 'vol-1' } };

type Term = Record<string, string[]>;
const term = (wanted: Term) => ({
  matchExpressions: Object.entries(wanted).map(([key, values]) => ({
    key,
    operator: 'In',
    values,
  })),
});
const affinity = (terms: Term[]) =>
  terms.length > 0 ? { required: { nodeSelectorTerms: terms.map(term) } } : undefined;
const volume = (source: object, terms: Term[], labels = {}): PersistentVolume => ({
  metadata: { labels },
  spec: { ...source, nodeAffinity: affinity(terms) },
});
const refusal = (reason: string, field: string): unknown =>
  expect.objectContaining({ name: 'TranslationError', reason, field });

describe('to CSI', () => {
  test('replaces the source, and keeps the rest', () => {
    const metadata = { name: 'pv', annotations: { 'pv.kubernetes.io/provisioned-by': 'x' } };
    const rest = { accessModes: ['ReadOnlyMany'], future: 9223372036854775807n };
    const mount = { fsType: 'xfs', readOnly: true };
    const awsElasticBlockStore = { volumeID: 'aws:///vol-1', partition: 2, ...mount };
    expect(volumeToCsi({ metadata, spec: { ...rest, awsElasticBlockStore } })).toStrictEqual({
      metadata,
      spec: { ...rest, csi: { ...csi.csi, ...mount, volumeAttributes: { partition: '2' } } },
    });
  });

  test.each<[string, Term[], object, Term[]]>([
    ['no zone but that in the ID', [], {}, []],
    ['an empty label', [], { [ZONE]: '' }, []],
    ['the affinity before the labels', [{ [ZONE]: [A] }], { [ZONE]: B }, [{ [CSI]: [A] }]],
    [
      'beta keys',
      [{ [BETA_ZONE]: [A], [BETA_REGION]: ['us-east-1'] }],
      { [ZONE]: B },
      [{ [CSI]: [A], [REGION]: ['us-east-1'] }],
    ],
    [
      'both families',
      [{ [BETA_ZONE]: [A], [ZONE]: [A], [BETA_REGION]: ['us-east-1'] }],
      {},
      [{ [BETA_ZONE]: [A], [CSI]: [A], [BETA_REGION]: ['us-east-1'] }],
    ],
    ['a list in a label', [], { [BETA_ZONE]: `${B}__ ${A}__${B}__` }, [{ [CSI]: [A, B] }]],
    ['the GA label first', [], { [BETA_ZONE]: B, [ZONE]: A }, [{ [CSI]: [A] }]],
    [
      'a label and unrelated terms',
      [{ disk: ['ssd'] }, { rack: ['1'] }],
      { [ZONE]: A },
      [
        { disk: ['ssd'], [CSI]: [A] },
        { rack: ['1'], [CSI]: [A] },
      ],
    ],
  ])('topology: %s', (_, terms, labels, expected) => {
    const translated = volumeToCsi(volume(ebs, terms, labels));
    expect(translated.spec.nodeAffinity).toEqual(affinity(expected));
    expect(translated.metadata).toEqual({ labels });
  });

  test('uses the fallback zone only for a volume that names none', () => {
    const zones = (pv: PersistentVolume) => affinityZones(volumeToCsi(pv, { fallbackZone: B }));
    expect(zones(volume(ebs, []))).toEqual([B]);
    expect(zones(volume(ebs, [], { [ZONE]: A }))).toEqual([A]);
    expect(zones(volume(ebs, [{ [CSI]: [A] }]))).toEqual([A]);
  });

  test('reads a key without a value as absent', () => {
    const awsElasticBlockStore = { volumeID: 'vol-1', fsType: null, partition: null };
    const manifest: unknown = { metadata: { labels: null }, spec: { awsElasticBlockStore } };
    expect(volumeToCsi(manifest as PersistentVolume).spec).toStrictEqual({
      csi: { ...csi.csi, volumeAttributes: { partition: '0' } },
    });
  });

  test.each<[object, string, string]>([
    [csi, 'NotMigratable', 'spec.awsElasticBlockStore'],
    [{ ...ebs, ...csi }, 'Conflict', 'spec'],
    [{ awsElasticBlockStore: {} }, 'InvalidField', 'spec.awsElasticBlockStore.volumeID'],
    [
      { awsElasticBlockStore: { volumeID: 'aws://vol-1' } },
      'InvalidField',
      'spec.awsElasticBlockStore.volumeID',
    ],
    [
      { awsElasticBlockStore: { volumeID: 'vol-1', partition: '1' } },
      'InvalidField',
      'spec.awsElasticBlockStore.partition',
    ],
    [
      { ...ebs, nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: {} }] } } },
      'InvalidField',
      `${TERMS}[0].matchExpressions`,
    ],
  ])('refuses %j', (spec, reason, field) => {
    expect(() => volumeToCsi({ spec })).toThrow(refusal(reason, field));
  });
});

describe('to in-tree', () => {
  test('keeps what the in-tree source can hold', () => {
    const volumeAttributes = { partition: '3', other: 'lost' };
    const source = { ...csi.csi, fsType: 'ext4', readOnly: true, volumeAttributes };
    expect(volumeToInTree({ spec: { csi: source } })).toStrictEqual({
      spec: {
        awsElasticBlockStore: { volumeID: 'vol-1', fsType: 'ext4', readOnly: true, partition: 3 },
      },
    });
  });

  test.each<[string, Term[], object, Term[], object]>([
    [
      'adds the region and labels',
      [{ [CSI]: [B, A] }],
      {},
      [{ [ZONE]: [B, A], [REGION]: ['us-east-1'] }],
      { [ZONE]: `${A}__${B}`, [REGION]: 'us-east-1' },
    ],
    [
      'follows beta labels, and overwrites none',
      [{ [CSI]: [A] }],
      { [BETA_ZONE]: B },
      [{ [BETA_ZONE]: [A], [BETA_REGION]: ['us-east-1'] }],
      { [BETA_ZONE]: B, [BETA_REGION]: 'us-east-1' },
    ],
    [
      'labels no region when there are two',
      [{ [CSI]: [A], [REGION]: ['kept'] }, { [CSI]: [FAR] }],
      {},
      [
        { [ZONE]: [A], [REGION]: ['kept'] },
        { [ZONE]: [FAR], [REGION]: ['eu-west-2'] },
      ],
      { [ZONE]: `${FAR}__${A}` },
    ],
  ])('topology: %s', (_, terms, labels, expectedTerms, expectedLabels) => {
    const translated = volumeToInTree(volume(csi, terms, labels));
    expect(translated.spec.nodeAffinity).toEqual(affinity(expectedTerms));
    expect(translated.metadata?.labels).toEqual(expectedLabels);
  });

  test('does not label a volume with a zone that it avoids', () => {
    const { matchExpressions } = term({ [CSI]: [A] });
    matchExpressions.push({ key: CSI, operator: 'NotIn', values: [FAR] });
    const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions }] } };
    expect(volumeToInTree({ spec: { ...csi, nodeAffinity } })).toMatchObject({
      metadata: { labels: { [ZONE]: A, [REGION]: 'us-east-1' } },
    });
  });

  test.each<[PersistentVolume, string, string]>([
    [{ spec: ebs }, 'NotMigratable', 'spec.csi.driver'],
    [{ spec: { csi: { ...csi.csi, driver: 'other' } } }, 'NotMigratable', 'spec.csi.driver'],
    [
      { spec: { csi: { ...csi.csi, volumeAttributes: { partition: '1e3' } } } },
      'InvalidField',
      'spec.csi.volumeAttributes[partition]',
    ],
    [volume(csi, [{ [CSI]: [A, FAR] }]), 'Conflict', `${TERMS}[0]`],
    [volume(csi, [{ [CSI]: [A] }, { disk: ['ssd'] }]), 'InvalidField', `${TERMS}[1]`],
    [volume(csi, [{ [CSI]: ['nowhere'] }]), 'InvalidField', `${TERMS}[0]`],
  ])('refuses %j', (pv, reason, field) => {
    expect(() => volumeToInTree(pv)).toThrow(refusal(reason, field));
  });
});

test('an inline volume becomes a single-node PersistentVolume', () => {
  const awsElasticBlockStore = { volumeID: `aws://${A}/vol-1`, readOnly: true };
  expect(inlineVolumeToCsi({ name: 'data', awsElasticBlockStore })).toStrictEqual({
    metadata: { name: 'ebs.csi.aws.com-vol-1' },
    spec: {
      csi: { ...csi.csi, readOnly: true, volumeAttributes: { partition: '0' } },
      accessModes: ['ReadWriteOnce'],
      volumeMode: 'Filesystem',
    },
  });
  expect(() => inlineVolumeToCsi({})).toThrow(refusal('NotMigratable', 'awsElasticBlockStore'));
});

test('only in-tree EBS volumes are migratable', () => {
  expect([{ spec: ebs }, { spec: csi }, {}].map(isMigratableVolume)).toEqual([true, false, false]);
  expect([ebs, { name: 'other' }].map(isMigratableInlineVolume)).toEqual([true, false]);
});

test('a volume is confined to zones only if every term names some', () => {
  expect(affinityZones(volume(ebs, [{ [BETA_ZONE]: [B] }, { [CSI]: [A] }]))).toEqual([A, B]);
  expect(affinityZones(volume(ebs, [{ [ZONE]: [A] }, { disk: ['ssd'] }]))).toEqual([]);
  expect(affinityZones(volume(ebs, [], { [ZONE]: A }))).toEqual([]);
});
