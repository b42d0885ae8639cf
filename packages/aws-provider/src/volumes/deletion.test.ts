import { expect, it } from 'vitest';
import { cluster, tagsOf } from '../../test/samples.js';
import { reasonToKeep } from './deletion.js';

it.each([
  ['owned', [], undefined],
  ['owned', [{ instanceId: 'i-1' }], expect.stringContaining('attached to i-1')],
  ['shared', [], expect.stringContaining('kubernetes.io/cluster/demo=owned')],
])(
  'whether to keep a volume that is %s and has the attachments %j',
  (value, attachments, reason) => {
    const disk = { id: 'vol-1', tags: tagsOf({ [cluster.key]: value }), attachments };
    expect(reasonToKeep(disk, cluster)).toEqual(reason);
  },
);
