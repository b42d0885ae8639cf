import { expect, test } from 'vitest';
import { CSI_ZONE_KEY, csiDriverFor, inTreePluginFor } from './names.js';

test('pairs the EBS plugin with its driver, and knows no other', () => {
  expect(csiDriverFor('kubernetes.io/aws-ebs')).toBe('ebs.csi.aws.com');
  expect(inTreePluginFor('ebs.csi.aws.com')).toBe('kubernetes.io/aws-ebs');
  expect(csiDriverFor('kubernetes.io/gce-pd')).toBeUndefined();
  expect(inTreePluginFor('efs.csi.aws.com')).toBeUndefined();
});

test("knows the driver's zone key", () => {
  expect(CSI_ZONE_KEY).toBe('topology.ebs.csi.aws.com/zone');
});
