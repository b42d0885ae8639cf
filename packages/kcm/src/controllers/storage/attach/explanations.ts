import { groupBy, isDeleting } from '@outtree/controller-framework';
import { CSI_DRIVER, handleOfUniqueName } from '@outtree/csi-migration';
import { isNodeReady } from '../../../views/nodes.js';
import { type Notice, warning } from '../notices.js';
import { holds, type Site, type Step, type Use } from './decision.js';

const FAILED_ATTACH = 'FailedAttachVolume';
const FAILED_DETACH = 'FailedDetachVolume';
const NAMED_PODS = 20;
const FIX = '"ccm migrate check --fix"';

/** The events that tell why a disk is not where its pods are, and what to do. */
export function explain(diskName: string, steps: ReadonlyMap<Site, Step>): Notice[] {
  const holders = [...steps].filter(
    ([site]) => holds(diskName, site) || steps.get(site) === 'attach',
  );
  return [...steps].flatMap(([site, step]) => {
    const { node, attachment, uses, nodeName } = site;
    const onPods = (problem: string): Notice[] =>
      uses.map(({ pod, disk }) => warning(pod, FAILED_ATTACH, `Volume ${disk.title} ${problem}`));

    if (step === 'blocked') {
      const others = holders.filter(([holder]) => holder !== site);
      const byNamespace = groupBy(uses, ({ pod }) => pod.metadata.namespace);
      return [...byNamespace].flatMap(([namespace, waiting]) => {
        const reasons = others.map(([holder, its]) => whyHeld(holder, its, namespace)).join('; ');
        // Longhorn frees a dead Node's volume when it sees the first two words and the old pod's name.
        return waiting.map(({ pod, disk }) =>
          warning(
            pod,
            FAILED_ATTACH,
            `Multi-Attach error: volume ${disk.title} can be on one Node only, and ${reasons}`,
          ),
        );
      });
    }
    if (step === 'stranded' && node) {
      const volume = handleOfUniqueName(diskName) ?? diskName;
      return [
        warning(node, FAILED_DETACH, `Volume ${volume} is unused, but ${whyHeld(site, step)}`),
      ];
    }
    if (!attachment) return [];
    const { attachError, detachError } = attachment.status;
    if (isDeleting(attachment) && detachError)
      return [warning(attachment, FAILED_DETACH, `The volume stays: ${whyHeld(site, step)}`)];
    if (attachment.status.attached || !attachError) return [];
    const remedy = remedyOf(attachment.spec.attacher);
    return onPods(`cannot be attached to ${nodeName}: ${attachError.message ?? ''}; ${remedy}`);
  });
}

function whyHeld(
  { nodeName, node, attachment, uses }: Site,
  step: Step,
  namespace?: string,
): string {
  if (uses.length > 0)
    return `${nodeName} uses it for ${podsSeenFrom(namespace, uses)}; delete the old pod, or run both there`;
  if (step === 'stranded')
    return `the in-tree plugin attached it to ${nodeName}, so only the cloud can release it; stop that instance, and run ${FIX}`;
  if (step === 'mounted' && node && !isNodeReady(node))
    return `${nodeName} is not ready and has it mounted; if that machine is off, taint it node.kubernetes.io/out-of-service`;
  if (attachment?.status.detachError)
    return `its driver cannot detach it from ${nodeName}: ${attachment.status.detachError.message ?? ''}; ${remedyOf(attachment.spec.attacher)}`;
  return `${nodeName} has yet to release it`;
}

/** An event must not tell one namespace the names in another. */
function podsSeenFrom(namespace: string | undefined, uses: readonly Use[]): string {
  const names = uses
    .filter(({ pod }) => pod.metadata.namespace === namespace)
    .slice(0, NAMED_PODS)
    .map(({ pod }) => `pod ${pod.metadata.name}`);
  if (names.length === 0) return 'another namespace';
  return `${names.join(', ')}${names.length < uses.length ? ' and others' : ''}`;
}

export function remedyOf(driver: string): string {
  const check = `see the log of ${driver}`;
  return driver === CSI_DRIVER ? `${check}, or run ${FIX} if a removed Node holds it` : check;
}
