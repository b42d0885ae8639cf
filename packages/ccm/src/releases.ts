import type { ReleaseTable } from '@outtree/controller-framework/component';

/** What cloud-controller-manager does differently by release. 34 stands for 1.34. */
export const releases: ReleaseTable = { behaviours: { NetworkConditionByReason: 36 } };
