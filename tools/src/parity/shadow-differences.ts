import { stringifyJson } from '@outtree/controller-framework';
import type { ShadowReport } from '@outtree/controller-framework/component';

/** The disagreements that docs/shadow.md tells an operator to expect, by controller. */
const EXPECTED: Readonly<Record<string, RegExp>> = {
  'namespace-controller': /"before":.*"ContentRemoved".*"after":.*"Still here: \d+ pods"/,
  'persistentvolume-binder-controller': /"action":"delete".*"RecyclerSpent"/,
  'horizontal-pod-autoscaler-controller': /"before":.*"-9223372036854775808m"/,
};

export function isDocumented(found: ShadowReport['disagreements'][number]): boolean {
  return EXPECTED[found.controller]?.test(stringifyJson(found)) ?? false;
}
