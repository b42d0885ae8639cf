import type { Cache, KeyLoopBuilder } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { ago, DELETING, podWith, sample } from '../../../../test/samples.js';
import { CSI, IN_TREE } from '../../../../test/sites.js';
import { claim, ref, volume } from '../../../../test/volumes.js';
import type { PodView } from '../../../views/pods.js';
import { attachmentName, csiIdOf } from '../disks.js';
import { needsVolumes, Survey } from './survey.js';

interface Named {
  metadata: { name: string; namespace?: string };
}
type Cluster = Record<string, Named[]>;
type Keys = string | string[] | undefined;

/** Each store is a scan of the cluster's list for its kind. */
function surveyOf(cluster: Cluster): Survey {
  const of = ({ kind }: { kind: string }) => {
    const objects = cluster[kind] ?? [];
    return {
      kind,
      get: (key: string) =>
        objects.find(({ metadata }) => metadata.name === key.replace('ns/', '')),
      index: (keysOf: (object: Named) => Keys) => ({
        get: (key: string) => objects.filter((object) => [keysOf(object)].flat().includes(key)),
        values: () => objects.flatMap((object) => keysOf(object) ?? []),
      }),
    };
  };
  return new Survey({ of } as unknown as Cache);
}

const DRIVER = 'ebs.csi.aws.com';
const EBS = { awsElasticBlockStore: { volumeID: 'vol-1' } };
const ON_CSI = { csi: { driver: DRIVER, volumeHandle: 'vol-1' } };
const CLAIMED = { persistentVolumeClaim: { claimName: 'data' } };
const bound = claim({ volumeName: 'pv' }, {}, { phase: 'Bound' });
const STORAGE = {
  PersistentVolume: [volume('pv', { ...ON_CSI, ...ref('claim-uid') })],
  PersistentVolumeClaim: [bound],
};

const pod = (
  name: string,
  nodeName: string | undefined,
  sources: object[] = [EBS],
  age = 1,
  phase = 'Running',
) =>
  podWith(
    { nodeName, volumes: sources.map((source, index) => ({ name: `v${index}`, ...source })) },
    { phase },
    { name, namespace: 'ns', creationTimestamp: ago(age) },
  );
const node = (status = {}, spec = {}, metadata = {}) => sample('a', metadata, { status, spec });
const listing = (name: string) => node({ volumesAttached: [{ name }] });
const driver = (attachRequired: boolean) => sample(DRIVER, {}, { spec: { attachRequired } });
const migrated = sample(
  'a',
  { annotations: { 'storage.alpha.kubernetes.io/migrated-plugins': 'kubernetes.io/aws-ebs' } },
  { spec: { drivers: [{ name: DRIVER }] } },
);
function attachment(source: object, disk = CSI) {
  const id = csiIdOf(disk)!;
  return sample(
    attachmentName(id, 'a'),
    {},
    { spec: { nodeName: 'a', attacher: id.driver, source } },
  );
}
const [ofVolume, ofInline] = [
  attachment({ persistentVolumeName: 'pv' }),
  attachment({ inlineVolumeSpec: ON_CSI }),
];

it.each([
  ['has no Node', undefined, 'Pending', {}, [], false],
  ['waits on its Node', 'a', 'Pending', {}, [], true],
  ['has finished', 'a', 'Failed', {}, [], false],
  ['is deleted while one container runs', 'a', 'Running', DELETING, [false, true], true],
  ['is deleted, and has stopped', 'a', 'Running', DELETING, [false], false],
])('whether a pod that %s needs its volumes', (_, nodeName, phase, metadata, states, needs) => {
  const containerStatuses = states.map((running) => ({ running }));
  expect(
    needsVolumes(
      podWith({ nodeName }, { phase, containerStatuses }, metadata) as unknown as PodView,
    ),
  ).toBe(needs);
});

/** For each Node: its name, what is known there, and each pod with its name for the disk. */
const sitesOf = (disk: string, cluster: Cluster) =>
  surveyOf(cluster)
    .sitesOf(disk)
    .map(({ nodeName, uses, ...facts }) =>
      [
        nodeName,
        ...Object.entries(facts).flatMap(([name, value]) => (value ? name : [])),
        ...uses.map((use) => `${use.pod.metadata.name}:${use.disk.title}`),
      ].join(' '),
    );

it.each<[string, Cluster, string[]]>([
  ['nobody has', { ...STORAGE, Node: [node()] }, []],
  [
    'a pod claims',
    { ...STORAGE, Pod: [pod('p', 'a', [CLAIMED])], CSIDriver: [driver(true)] },
    ['a p:pv'],
  ],
  ['a pod names second', { Pod: [pod('p', 'a', [{ fc: { wwids: ['x'] } }, EBS])] }, ['a p:v1']],
  [
    'several pods want',
    { Pod: [pod('new', 'a'), pod('old', 'a', [EBS], 2), pod('p', 'b')] },
    ['a old:v0 new:v0', 'b p:v0'],
  ],
  ['a finished pod had', { Pod: [pod('p', 'a', [EBS], 1, 'Succeeded')] }, []],
  [
    'an unbound claim awaits',
    { ...STORAGE, PersistentVolumeClaim: [claim()], Pod: [pod('p', 'a', [CLAIMED])] },
    [],
  ],
  ['needs no attaching', { Pod: [pod('p', 'a')], CSIDriver: [driver(false)] }, []],
  ['a Node lists in-tree', { Node: [listing(IN_TREE)] }, ['a node']],
  ['a migrated Node lists', { Node: [listing(CSI)], CSINode: [migrated] }, ['a node isMigrated']],
  ['is attached as a volume', { ...STORAGE, VolumeAttachment: [ofVolume] }, ['a attachment']],
  ['is attached inline', { VolumeAttachment: [ofInline] }, ['a attachment']],
])('the sites of a disk that %s', (_, cluster, sites) => {
  expect(sitesOf(CSI, cluster)).toEqual(sites);
});

it.each([
  ['kubernetes.io/iscsi/portal:iqn:0', ['a node']],
  ['kubernetes.io/fc/[x]', ['a node']],
  ['flexvolume-kubernetes.io/fc/x', []],
])('the sites of %s, which a Node lists', (disk, sites) => {
  expect(sitesOf(disk, { Node: [listing(disk)] })).toEqual(sites);
});

it.each([
  [
    'a CSI volume',
    { persistentVolumeName: 'pv' },
    [{ csi: { driver: 'gce', volumeHandle: 'x' } }],
    2,
  ],
  ['a volume that is gone', { persistentVolumeName: 'pv' }, [], 2],
  ['an in-tree volume', { persistentVolumeName: 'pv' }, [{ gcePersistentDisk: {} }], 0],
  ['an inline volume', { inlineVolumeSpec: {} }, [], 0],
])("the number of sites of another cloud's disk, attached as %s", (_, source, specs, count) => {
  const disk = 'kubernetes.io/csi/gce^x';
  const cluster = {
    Node: [listing(disk), { ...listing(disk), metadata: { name: 'b' } }],
    PersistentVolume: specs.map((spec) => volume('pv', spec)),
    VolumeAttachment: [attachment(source, disk)],
  };
  expect(sitesOf(disk, cluster)).toHaveLength(count);
});

const USED = { Pod: [pod('p', 'a')] };
const MANAGED = {
  annotations: { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' },
};
const READY = { conditions: [{ type: 'Ready', status: 'True' }] };
const RETIRED = { taints: [{ key: 'node.kubernetes.io/out-of-service' }] };

it.each<[string, string, Named | undefined, Named, Cluster, boolean]>([
  ['Pod', 'is made with no Node', undefined, pod('p', undefined), {}, false],
  ['Pod', 'gets a Node', pod('p', undefined), pod('p', 'a'), {}, true],
  ['Pod', 'starts', pod('p', 'a', [EBS], 1, 'Pending'), pod('p', 'a'), {}, false],
  ['PersistentVolumeClaim', 'is bound', claim(), bound, STORAGE, true],
  ['PersistentVolume', 'is made', undefined, volume('pv', EBS), {}, true],
  ['VolumeAttachment', 'is made for a volume', undefined, ofVolume, STORAGE, true],
  ['VolumeAttachment', 'is made inline', undefined, ofInline, {}, true],
  ['VolumeAttachment', 'outlives its volume', ofVolume, ofVolume, { Node: [listing(CSI)] }, true],
  ['VolumeAttachment', 'outlives its Node too', ofVolume, ofVolume, {}, false],
  ['CSIDriver', 'is made', undefined, driver(true), STORAGE, true],
  ['CSINode', 'migrates under a pod', sample('a'), migrated, USED, true],
  [
    'CSINode',
    'migrates under an attachment',
    sample('a'),
    migrated,
    { VolumeAttachment: [ofInline] },
    true,
  ],
  ['CSINode', 'changes in another way', migrated, migrated, USED, false],
  ['Node', 'lists the disk', node(), listing(IN_TREE), {}, true],
  ['Node', 'unmounts the disk', node({ volumesInUse: [IN_TREE] }), node(), {}, true],
  ['Node', 'becomes managed', node(), node({}, {}, MANAGED), USED, true],
  ['Node', 'stops being ready', node(READY), node(), USED, true],
  [
    'Node',
    'is put out of service',
    listing(CSI),
    { ...listing(CSI), spec: RETIRED } as Named,
    {},
    true,
  ],
  ['Node', 'changes in another way', listing(CSI), listing(CSI), USED, false],
])('whether a %s that %s wakes its disk', (kind, _, before, after, cluster, wakes) => {
  const woken = new Set<Keys>();
  const loop = {
    watches(
      store: { kind: string },
      keysOf: (object: Named) => Keys,
      when?: (before: Named, after: Named) => boolean,
    ) {
      if (store.kind !== kind || (before && when?.(before, after) === false)) return loop;
      for (const key of [before ?? after, after].flatMap((each) => keysOf(each) ?? []))
        woken.add(key);
      return loop;
    },
    onChange(store: { kind: string }, trigger: (...change: unknown[]) => void) {
      if (store.kind === kind) trigger(before, after, woken);
      return loop;
    },
  };
  surveyOf(cluster).watchedBy(loop as unknown as KeyLoopBuilder);
  expect([...woken]).toEqual(wakes ? [CSI] : []);
});
