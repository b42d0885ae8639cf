import type { Node, Pod } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { holdsDisk, needsClaim } from './volume-users.js';

const claim = (claimName: string) => ({ persistentVolumeClaim: { claimName } });

it.each([
  ['Running', [{ emptyDir: {} }, claim('db-data')], true],
  ['Pending', [{ name: 'data', ephemeral: {} }], true],
  ['Succeeded', [claim('db-data')], false],
  ['Failed', [claim('db-data')], false],
  ['Running', [claim('other'), { name: 'other', ephemeral: {} }], false],
  ['Running', undefined, false],
])('a %s Pod with the volumes %j needs the claim: %s', (phase, volumes, needs) => {
  const pod = { metadata: { name: 'db' }, spec: { volumes }, status: { phase } };
  expect(needsClaim(pod as unknown as Pod, 'db-data')).toBe(needs);
});

it.each([
  [{}, false],
  [{ volumesInUse: ['kubernetes.io/aws-ebs/aws://z/vol-1'] }, true],
  [{ volumesAttached: [{ name: 'kubernetes.io/csi/ebs.csi.aws.com^vol-1' }] }, true],
  [{ volumesInUse: ['kubernetes.io/aws-ebs/vol-12'] }, false],
])('a Node with the status %j holds the disk: %s', (status, holds) => {
  expect(holdsDisk({ status } as unknown as Node, 'vol-1')).toBe(holds);
});
