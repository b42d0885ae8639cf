import { describe, expect, it } from 'vitest';
import type { PodView } from '../../../views/pods.js';
import { attachmentName } from '../disks.js';
import { decide, holds, type Site, UNMOUNT_TIMEOUT_MS } from './decision.js';
import { explain } from './explanations.js';
import { unsupportedVolumes } from './unsupported.js';

const CSI = 'kubernetes.io/csi/ebs.csi.aws.com^vol-1';
const IN_TREE = 'kubernetes.io/aws-ebs/aws://eu-west-2a/vol-1';
const POLICY = { mayForceDetach: true, verifies: true };

interface Sketch {
  wanted?: boolean;
  attachment?: 'asked' | 'attached' | 'leaving';
  listed?: string;
  mounted?: string;
  node?: 'gone' | 'not-ready' | 'out-of-service' | 'unmanaged';
  isMigrated?: boolean;
  unwantedMs?: number;
}

function site(sketch: Sketch, nodeName = 'a'): Site {
  const { wanted, attachment, listed, mounted, node, isMigrated = true, unwantedMs = 0 } = sketch;
  const managed = { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' };
  const pod = { metadata: { name: `on-${nodeName}`, creationTimestamp: '' } };
  return {
    nodeName,
    isMigrated,
    unwantedMs,
    uses: wanted ? [{ pod, disk: { title: 'data', isMultiNode: false } }] : [],
    attachment: attachment && {
      metadata: { deletionTimestamp: attachment === 'leaving' ? 'now' : undefined },
      spec: { attacher: 'ebs.csi.aws.com' },
      status: { attached: attachment !== 'asked' },
    },
    ...(node !== 'gone' && {
      node: {
        metadata: { name: nodeName, annotations: node === 'unmanaged' ? {} : managed },
        spec: { taints: [{ key: `node.kubernetes.io/${node ?? 'other'}` }] },
        status: {
          conditions: [{ type: 'Ready', status: node === 'not-ready' ? 'Unknown' : 'True' }],
          volumesAttached: listed ? [{ name: listed }] : [],
          volumesInUse: mounted ? [mounted] : [],
        },
      },
    }),
  } as unknown as Site;
}

const stepOf = (sketch: Sketch, policy = POLICY) =>
  [...decide(CSI, [site(sketch)], policy).values()][0];
const attached = { attachment: 'attached', listed: CSI } as const;
const overdue = { ...attached, mounted: CSI, unwantedMs: UNMOUNT_TIMEOUT_MS };

describe('one Node', () => {
  it.each<[Sketch, string]>([
    [{ wanted: true }, 'attach'],
    [{ wanted: true, attachment: 'asked' }, 'none'],
    [{ wanted: true, attachment: 'attached' }, 'list'],
    [{ wanted: true, ...attached }, 'none'],
    [{ wanted: true, attachment: 'leaving', listed: CSI }, 'unlist'],
    [{ wanted: true, listed: CSI }, 'attach'],
    [{ wanted: true, node: 'unmanaged' }, 'none'],
    [{ wanted: true, attachment: 'attached', node: 'gone' }, 'none'],
    [{ wanted: true, listed: IN_TREE, mounted: IN_TREE }, 'none'],
    [{ wanted: true, listed: IN_TREE, isMigrated: false }, 'none'],
    [{ wanted: true, listed: IN_TREE }, 'attach'],
    [attached, 'detach'],
    [{ attachment: 'asked' }, 'detach'],
    [{ attachment: 'attached', node: 'gone', isMigrated: false }, 'detach'],
    [{ ...attached, node: 'unmanaged' }, 'none'],
    [{ ...attached, mounted: IN_TREE }, 'mounted'],
    [overdue, 'mounted'],
    [{ ...overdue, node: 'not-ready' }, 'detach'],
    [{ ...overdue, node: 'not-ready', unwantedMs: UNMOUNT_TIMEOUT_MS - 1 }, 'mounted'],
    [{ ...attached, mounted: CSI, node: 'out-of-service' }, 'detach'],
    [{ listed: IN_TREE }, 'stranded'],
  ])('%j: %s', (sketch, step) => {
    expect(stepOf(sketch)).toBe(step);
  });

  it('obeys the two flags that hold it back', () => {
    const policy = { mayForceDetach: false, verifies: false };
    expect(stepOf({ ...overdue, node: 'not-ready' }, policy)).toBe('mounted');
    expect(stepOf({ wanted: true, listed: CSI }, policy)).toBe('none');
  });
});

it('never attaches a single-node volume twice, in any state of two Nodes', () => {
  const sketches = [true, false].flatMap((wanted) =>
    ([undefined, 'asked', 'attached', 'leaving'] as const).flatMap((attachment) =>
      [undefined, CSI, IN_TREE].flatMap((listed) =>
        ([undefined, 'gone', 'unmanaged'] as const).map((node) => ({
          wanted,
          attachment,
          listed,
          node,
        })),
      ),
    ),
  );
  const doubled = sketches.flatMap((a) =>
    sketches.filter((b) => {
      const steps = [...decide(CSI, [site(a, 'a'), site(b, 'b')], POLICY)];
      const having = steps.filter(([each, step]) => step === 'attach' || holds(CSI, each));
      return having.length > 1 && steps.some(([, step]) => step === 'attach');
    }),
  );
  expect(doubled).toEqual([]);
});

it('names the command where only the cloud can release a volume', () => {
  const steps = decide(CSI, [site({ listed: IN_TREE }), site({ wanted: true }, 'b')], POLICY);
  const notices = explain(CSI, steps);
  expect(notices.map(({ target, reason }) => [target.metadata.name, reason])).toEqual([
    ['a', 'FailedDetachVolume'],
    ['on-b', 'FailedAttachVolume'],
  ]);
  for (const { message } of notices) expect(message).toContain('ccm migrate check --fix');
});

it('tells a pod about a volume that it cannot name', () => {
  const volumes = [
    { name: 'good', awsElasticBlockStore: { volumeID: 'vol-1' } },
    { name: 'typo', awsElasticBlockStore: { volumeID: 'aws://zone/disk-1' } },
    { name: 'gce', gcePersistentDisk: { pdName: 'a' } },
  ];
  const pod = { metadata: { name: 'app' }, spec: { volumes } } as unknown as PodView;
  const empty = { get: () => undefined };
  const notices = unsupportedVolumes(pod, { claims: empty, volumes: empty });
  expect(notices.map(({ message }) => message)).toEqual([
    expect.stringMatching(/typo has a malformed volumeID/),
    expect.stringMatching(/gce .* pd.csi.storage.gke.io/),
  ]);
});

it('names a VolumeAttachment by the hash of handle, driver and Node', () => {
  expect(attachmentName({ handle: 'a', driver: 'b' }, 'c')).toBe(
    'csi-ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
  );
});
