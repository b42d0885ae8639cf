import type { Site } from '../src/controllers/storage/attach/decision.js';

export const CSI = 'kubernetes.io/csi/ebs.csi.aws.com^vol-1';
export const IN_TREE = 'kubernetes.io/aws-ebs/aws://eu-west-2a/vol-1';
export const POLICY = { mayForceDetach: true, verifies: true };

/** The state of one disk on one Node, in short. Lists of names are parted by spaces. */
export interface Sketch {
  wanted?: boolean;
  attachment?: 'asked' | 'attached' | 'leaving';
  listed?: string;
  mounted?: string;
  node?: 'gone' | 'not-ready' | 'out-of-service' | 'unmanaged';
  isMigrated?: boolean;
  unwantedMs?: number;
  errors?: object;
  attacher?: string;
  since?: string;
  isMultiNode?: boolean;
}

export function site(sketch: Sketch, nodeName = 'a'): Site {
  const { wanted, attachment, listed, mounted, node, isMigrated = true, unwantedMs = 0 } = sketch;
  const managed = { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' };
  const pod = { metadata: { name: `on-${nodeName}`, creationTimestamp: sketch.since ?? '' } };
  return {
    nodeName,
    isMigrated,
    unwantedMs,
    uses: wanted ? [{ pod, disk: { title: 'data', isMultiNode: sketch.isMultiNode } }] : [],
    attachment: attachment && {
      metadata: {
        name: 'attachment',
        deletionTimestamp: attachment === 'leaving' ? 'now' : undefined,
      },
      spec: { attacher: sketch.attacher ?? 'ebs.csi.aws.com' },
      status: { attached: attachment !== 'asked', ...sketch.errors },
    },
    ...(node !== 'gone' && {
      node: {
        metadata: { name: nodeName, annotations: node === 'unmanaged' ? {} : managed },
        spec: { taints: node && [{ key: 'other' }, { key: `node.kubernetes.io/${node}` }] },
        status: {
          conditions: [{ type: 'Ready', status: node === 'not-ready' ? 'Unknown' : 'True' }],
          volumesAttached: listed?.split(' ').map((name) => ({ name })),
          volumesInUse: mounted?.split(' '),
        },
      },
    }),
  } as unknown as Site;
}
