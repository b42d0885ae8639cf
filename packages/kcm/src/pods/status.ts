import type { Client, PatchOptions } from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import type { PodView } from '../views/pods.js';

/** Lists such as the conditions are merged by key, so what the kubelet wrote stays. */
export function patchPodStatus(
  client: Client,
  pod: PodView,
  status: object,
  options?: Pick<PatchOptions, 'ifUnchanged'>,
): Promise<Pod> {
  return client.strategicPatch(Pod, pod, { status }, { ...options, subresource: 'status' });
}
