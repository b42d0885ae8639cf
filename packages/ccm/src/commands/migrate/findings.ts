import { type InstanceState, Taints, type Volume } from '@outtree/cloud-provider-api';
import { annotationOf, keyOf, labelOf, matchesSelector } from '@outtree/controller-framework';
import type {
  CSINode,
  Deployment,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  PodDisruptionBudget,
  StorageClass,
  Toleration,
} from '@outtree/controller-framework/kinds';
import {
  affinityZones,
  canonicalUniqueName,
  CSI_DRIVER,
  handleOfUniqueName,
  IN_TREE_PLUGIN,
} from '@outtree/csi-migration';
import { ebsIdOf } from '../../controllers/volumes/ebs.js';

export interface Facts {
  readonly nodes: readonly Node[];
  readonly csiNodes: readonly CSINode[];
  readonly classes: readonly StorageClass[];
  readonly volumes: readonly PersistentVolume[];
  readonly claims: readonly PersistentVolumeClaim[];
  readonly deployments: readonly Deployment[];
  readonly budgets: readonly PodDisruptionBudget[];
  /** By each ID as the cluster writes it: the cloud's volume, or why there is none. */
  readonly disks: ReadonlyMap<string, Volume | string>;
  /** By provider ID, for each instance that holds a volume but should not. */
  readonly instances: ReadonlyMap<string, InstanceState>;
}

/** What `--fix` does. */
export interface Repair {
  readonly volumeId: string;
  /** The provider ID of the instance to detach it from. */
  readonly detachFrom?: string;
  /** The in-tree entry to take off a Node's list afterwards. */
  readonly entry?: { readonly node: string; readonly name: string };
}

export interface Finding {
  readonly check: string;
  readonly subject: string;
  readonly problem: string;
  readonly remedy: string;
  readonly repair?: Repair;
}

const INSTALL = `Install the EBS CSI driver, ${CSI_DRIVER}`;
const DRAIN_TAINTS = [Taints.toBeDeletedByAutoscaler, 'node.kubernetes.io/unschedulable'];

export function isOff(state: InstanceState | undefined): boolean {
  return state === 'shutdown' || state === 'terminated';
}

/** Provider IDs differ in whether they name the zone. */
export function instanceOf(providerID = ''): string {
  return providerID.split('/').findLast(Boolean) ?? '';
}

export function inTreeEntriesOf({ status }: Node): { name: string; volumeId: string }[] {
  return (status.volumesAttached ?? []).flatMap(({ name }) => {
    const volumeId = handleOfUniqueName(name);
    return volumeId && canonicalUniqueName(name) !== name ? { name, volumeId } : [];
  });
}

export function findingsIn(facts: Facts): Finding[] {
  const usesEbs = facts.disks.size > 0 || facts.classes.some(isEbsClass);
  if (!usesEbs) return [];
  return [missingDriver, stuckVolumes, inTreeEntries, misplacedVolumes, fragileController].flatMap(
    (find) => find(facts),
  );
}

function isEbsClass({ provisioner }: StorageClass): boolean {
  return provisioner === IN_TREE_PLUGIN || provisioner === CSI_DRIVER;
}

function missingDriver({ nodes, csiNodes, classes, claims }: Facts): Finding[] {
  const served = new Set(
    csiNodes
      .filter(({ spec }) =>
        (spec.drivers as typeof spec.drivers | null)?.some(({ name }) => name === CSI_DRIVER),
      )
      .map(keyOf),
  );
  const lacking = nodes
    .filter((node) => (node.spec.providerID ?? 'aws:').startsWith('aws:'))
    .filter((node) => labelOf(node, 'eks.amazonaws.com/compute-type') !== 'fargate')
    .filter((node) => !served.has(keyOf(node)))
    .map((node) => ({
      check: 'node-without-driver',
      subject: `Node ${keyOf(node)}`,
      problem: 'The driver is not registered here, so no EBS volume can be mounted',
      remedy: `${INSTALL}, and let its DaemonSet tolerate the Node's taints`,
    }));
  if (nodes.some((node) => served.has(keyOf(node)))) return lacking;

  const ebsClasses = new Set(classes.filter(isEbsClass).map(keyOf));
  const classOf = (claim: PersistentVolumeClaim): string =>
    annotationOf(claim, 'volume.beta.kubernetes.io/storage-class') ??
    claim.spec.storageClassName ??
    '';
  const pending = claims
    .filter((claim) => claim.status.phase === 'Pending' && ebsClasses.has(classOf(claim)))
    .map((claim) => ({
      check: 'claim-without-driver',
      subject: `PersistentVolumeClaim ${keyOf(claim)}`,
      problem: `Class ${classOf(claim)} needs the driver, which no Node has`,
      remedy: INSTALL,
    }));
  return [...lacking, ...pending];
}

/** The attachments to instances that have no Node. */
export function strayAttachments({
  nodes,
  disks,
}: Pick<Facts, 'nodes' | 'disks'>): { volumeId: string; providerID: string }[] {
  const known = new Set(nodes.map(({ spec }) => instanceOf(spec.providerID)));
  const volumes = [...disks.values()].filter((disk) => typeof disk !== 'string');
  return [...new Map(volumes.map((disk) => [disk.id, disk])).values()]
    .flatMap(({ id, attachments }) =>
      attachments.map(({ providerID }) => ({ volumeId: id, providerID })),
    )
    .filter(({ providerID }) => !known.has(instanceOf(providerID)));
}

function stuckVolumes(facts: Facts): Finding[] {
  return strayAttachments(facts).map(({ volumeId, providerID }) => {
    const state = facts.instances.get(providerID);
    return {
      check: 'stuck-volume',
      subject: `Volume ${volumeId}`,
      problem: `It is attached to ${instanceOf(providerID)} (${state ?? 'unknown'}), which has no Node`,
      remedy: detachRemedy(state),
      ...(isOff(state) && { repair: { volumeId, detachFrom: providerID } }),
    };
  });
}

function inTreeEntries({ nodes, disks, instances }: Facts): Finding[] {
  return nodes.flatMap((node) =>
    inTreeEntriesOf(node).map(({ name, volumeId }) => {
      const disk = disks.get(volumeId);
      const { providerID = '' } = node.spec;
      const attachments = typeof disk === 'object' ? disk.attachments : [];
      // Without a provider ID, any attachment may be this Node's.
      const isAttached = attachments.some(
        (each) => !providerID || instanceOf(each.providerID) === instanceOf(providerID),
      );
      const state = instances.get(providerID);
      const entry = { node: keyOf(node), name };
      const repair = isAttached
        ? isOff(state) && { volumeId, entry, detachFrom: providerID }
        : { volumeId, entry };
      return {
        check: 'in-tree-attachment',
        subject: `Node ${keyOf(node)}`,
        problem: `It lists ${name}, which no CSI driver will detach`,
        remedy: isAttached
          ? detachRemedy(state)
          : 'It is detached already; run again with --fix to clear the entry',
        ...(repair && { repair }),
      };
    }),
  );
}

function detachRemedy(state: InstanceState | undefined): string {
  return isOff(state)
    ? 'Run again with --fix to detach it'
    : 'Stop the instance, or unmount and detach the volume yourself; then run again with --fix';
}

function misplacedVolumes({ volumes, disks }: Facts): Finding[] {
  return volumes.flatMap((volume) => {
    const disk = disks.get(ebsIdOf(volume.spec) ?? '');
    if (!disk) return [];
    const subject = `PersistentVolume ${keyOf(volume)}`;
    if (typeof disk === 'string') {
      const remedy = 'Delete the PersistentVolume, or recreate it with the right ID';
      return { check: 'missing-volume', subject, problem: `The cloud says: ${disk}`, remedy };
    }
    const zones = affinityZones(volume);
    if (zones.length === 1 && zones[0] === disk.zone) return [];
    const allowed = zones.length > 0 ? zones.join(', ') : 'any zone';
    return {
      check: 'zone-affinity',
      subject,
      problem: `It is in ${disk.zone}, but its affinity allows ${allowed}`,
      remedy: volume.spec.nodeAffinity
        ? `Recreate it with an affinity for ${disk.zone}`
        : `Add an affinity for ${disk.zone}, or enable persistentvolume-label-controller`,
    };
  });
}

function isDriverController({ spec: { template } }: Deployment): boolean {
  return (
    labelOf(template, 'app') === 'ebs-csi-controller' ||
    Boolean(template.spec?.containers.some(({ image }) => image?.includes('aws-ebs-csi-driver')))
  );
}

function toleratesDrain({ key, operator, effect }: Toleration): boolean {
  if (effect && effect !== 'NoSchedule') return false;
  return key ? DRAIN_TAINTS.includes(key) : operator === 'Exists';
}

function fragileController({ deployments, budgets }: Facts): Finding[] {
  return deployments.filter(isDriverController).flatMap((deployment) => {
    const { template } = deployment.spec;
    const subject = `Deployment ${keyOf(deployment)}`;
    const isBudgeted = budgets.some(
      ({ metadata, spec: { selector } }) =>
        metadata.namespace === deployment.metadata.namespace &&
        selector &&
        matchesSelector(selector, template.metadata?.labels),
    );
    const found: Finding[] = [];
    if (!isBudgeted) {
      found.push({
        check: 'controller-without-budget',
        subject,
        problem: 'A drain can evict all its pods at once, and the autoscaler may evict none',
        remedy: 'Add a PodDisruptionBudget with maxUnavailable: 1',
      });
    }
    if (template.spec?.tolerations?.some(toleratesDrain)) {
      found.push({
        check: 'controller-blocks-scale-down',
        subject,
        problem: 'Its pods can return to a Node that is being drained',
        remedy: 'Tolerate only the taints that it needs, by key',
      });
    }
    return found;
  });
}
