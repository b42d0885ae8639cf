import {
  findCondition,
  isDeleting,
  keyOf,
  type KubeObject,
  type Wait,
} from '@outtree/controller-framework';
import { isNodeReady } from '../../../views/nodes.js';
import { listed, timeOf } from '../../../waits.js';
import { holds, type Site, type Step } from './decision.js';

type Trouble = Omit<Wait, 'about'>;

/** What the pods and attachments of one disk wait for. Its volumes and claims then wait for those. */
export function diskWaits(
  diskName: string,
  steps: ReadonlyMap<Site, Step>,
  volumesAndClaims: () => readonly KubeObject[],
): Wait[] {
  const waits: Wait[] = [];
  const unsettled: KubeObject[] = [];
  for (const [site, step] of steps) {
    const { attachment, uses } = site;
    if (step === 'mounted' || step === 'stranded')
      waits.push({
        ...(step === 'mounted' ? stillMounted(site) : stranded(site)),
        about: attachment,
      });
    if (attachment && uses.length === 0 && (step === 'mounted' || isDeleting(attachment)))
      unsettled.push(attachment);
    const troubles =
      step === 'blocked' ? onOtherNodes(diskName, site, steps) : notAttached(site, step, steps);
    for (const { pod, disk } of troubles.length > 0 ? uses : []) {
      unsettled.push(pod);
      const since = timeOf(pod.metadata.creationTimestamp);
      for (const each of troubles)
        waits.push({ ...each, message: `Volume ${disk.title} ${each.message}`, about: pod, since });
    }
  }
  if (unsettled.length === 0) return waits;
  const message = 'Its disk is not yet attached just where its pods are';
  return [
    ...waits,
    ...volumesAndClaims().map((about) => ({
      reason: 'DiskNotInPlace',
      message,
      about,
      objects: unsettled,
    })),
  ];
}

function notAttached(
  { nodeName, attachment }: Site,
  step: Step,
  steps: ReadonlyMap<Site, Step>,
): Trouble[] {
  const isUnderWay = attachment && (!attachment.status.attached || isDeleting(attachment));
  if (step !== 'attach' && !isUnderWay) return [];
  const message = `is not attached to ${nodeName}`;
  // kube-controller-manager goes on to attach a volume whose detach from another Node has failed.
  const objects = [...steps.keys()].flatMap(({ attachment: each }) =>
    each && (each === attachment || each.status.detachError) ? each : [],
  );
  return [{ reason: 'FailedAttachVolume', message, objects }];
}

function onOtherNodes(diskName: string, site: Site, steps: ReadonlyMap<Site, Step>): Trouble[] {
  const holders = [...steps].filter(
    ([other, step]) => other !== site && (holds(diskName, other) || step === 'attach'),
  );
  return holders.map(([{ nodeName, attachment, uses }]) => {
    const pods = uses.map(({ pod }) => pod);
    const wait = {
      reason: 'FailedAttachVolume',
      message: `can be on one Node only, and ${nodeName} has it`,
    };
    if (pods.length === 0) return { ...wait, objects: attachment ? [attachment] : [] };
    const message = `${wait.message} for ${listed(pods.map(keyOf))}`;
    if (pods.every(isDeleting)) return { ...wait, message, objects: pods };
    return {
      ...wait,
      message,
      objects: pods,
      isFinal: true,
      remedy: `Delete the pods on ${nodeName}, or run this one there too. A Deployment with such a volume needs the strategy Recreate`,
      risk: 'The workload is down until the volume has moved',
    };
  });
}

function stillMounted({ nodeName, node }: Site): Trouble {
  const wait = {
    reason: 'VolumeStillMounted',
    message: `No pod on ${nodeName} needs the volume, but its kubelet has not unmounted it`,
  };
  if (!node || isNodeReady(node))
    return { ...wait, remedy: 'If this lasts, see the log of that kubelet' };
  return {
    ...wait,
    objects: [node],
    since: timeOf(findCondition(node.status.conditions, 'Ready')?.lastTransitionTime),
    remedy: `The manager forces the detach after 6 minutes, unless --disable-force-detach-on-timeout is set. If that machine is off, run: kubectl taint node ${nodeName} node.kubernetes.io/out-of-service=nodeshutdown:NoExecute`,
    risk: 'If the machine still writes to the volume, a forced detach can corrupt its data',
  };
}

function stranded({ nodeName }: Site): Trouble {
  return {
    reason: 'FailedDetachVolume',
    message: `The in-tree plugin attached the volume to ${nodeName}, so only the cloud can release it`,
    remedy: 'Stop that instance, and run "ccm migrate check --fix"',
    risk: 'Stopping the instance ends all of its pods',
  };
}
