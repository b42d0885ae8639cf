import { expect, it } from 'vitest';
import { claim, ref, volume } from '../../../test/volumes.js';
import { awaitsExpansion, handOver } from './expansion.js';

const RESIZER = 'volume.kubernetes.io/storage-resizer';
const EBS = 'ebs.csi.aws.com';
const bound = volume('a', ref('claim-uid'));
const grown = volume('a', { ...ref('claim-uid'), capacity: { storage: '2Gi' } });
const resizing = volume('a', ref('claim-uid'), {
  annotations: { 'volume.alpha.kubernetes.io/pre-resize-capacity': '1Gi' },
});

it.each([
  ['asks for more', '2Gi', 'Bound', bound, true],
  ['has yet to follow its volume', '2Gi', 'Bound', grown, true],
  ['asks for the same in other units', '1024Mi', 'Bound', grown, false],
  ['asks for less', '1G', 'Bound', bound, false],
  ['has a file system that has yet to grow', '1Gi', 'Bound', resizing, true],
  ['is not bound yet', '2Gi', 'Pending', bound, false],
  ["names another claim's volume", '2Gi', 'Bound', volume('a', ref('other')), false],
])('whether a claim of 1Gi that %s awaits expansion', (_, storage, phase, held, awaits) => {
  const spec = { volumeName: 'a', resources: { requests: { storage } } };
  const asking = claim(spec, {}, { phase, capacity: { storage: '1Gi' } });
  expect(awaitsExpansion(asking, held)).toBe(awaits);
});

it.each([
  [{ csi: { driver: 'x.io' } }, {}, 'x.io', undefined],
  [{ nfs: {} }, { [RESIZER]: 'x.io' }, 'provisioner', undefined],
  [{ awsElasticBlockStore: {} }, {}, EBS, { [RESIZER]: EBS }],
  [{ awsElasticBlockStore: {} }, { [RESIZER]: 'x.io' }, EBS, { [RESIZER]: EBS }],
  [{ awsElasticBlockStore: {} }, { [RESIZER]: EBS }, EBS, undefined],
])('the claim of %j, annotated %j, waits for %s', (source, present, resizer, annotations) => {
  const target = claim({}, present);
  const message: unknown = expect.stringContaining(resizer);
  expect(handOver(target, volume('a', source), true)).toEqual({
    annotations,
    notice: { type: 'normal', target, reason: 'ExternalExpanding', message },
  });
});

it.each([
  [{ csi: { driver: 'x.io' } }, 'warning'],
  [{ awsElasticBlockStore: {} }, 'normal'],
])('in 1.31 the event about %j is a %s one', (source, type) => {
  expect(handOver(claim(), volume('a', source), false).notice.type).toBe(type);
});
