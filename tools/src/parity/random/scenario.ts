import { setTimeout as sleep } from 'node:timers/promises';
import {
  compareText,
  isDeleting,
  type Kind,
  labelOf,
  messageOf,
} from '@outtree/controller-framework';
import {
  ControllerRevision,
  DaemonSet,
  Deployment,
  Node,
  PersistentVolumeClaim,
  Pod,
  ReplicaSet,
  ReplicationController,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import {
  addOwnNode,
  createWorkload,
  editSpec,
  imageOf,
  NAME,
  onOwnNodes,
  podTemplate,
  removeNode,
  replacePod,
  untilStatus,
  withImage,
  withoutPlacement,
  withoutRolloutPhase,
} from '../fixtures/workloads.js';
import type { Json, Scenario, World } from '../suite.js';
import { type Change, generateStory, type Story, type WorkloadKind } from './generate.js';

/** The workload's kind, and those of what it makes besides pods. */
const KINDS: Record<WorkloadKind, readonly [Kind, ...Kind[]]> = {
  DaemonSet: [DaemonSet, ControllerRevision],
  Deployment: [Deployment, ReplicaSet],
  ReplicaSet: [ReplicaSet],
  ReplicationController: [ReplicationController],
  StatefulSet: [StatefulSet, ControllerRevision, PersistentVolumeClaim],
};
const FIRST_NODES = 3;
/** With the checkpoint it also puts a second between ReplicaSets, whose age is kept in seconds. */
const POLL_MS = 300;
const NOTHING_TO_UNDO = /no rollout history|no last revision|cannot rollback a paused/;

export function randomScenario(seed: number): Scenario {
  return storyScenario(`seed ${seed} of the random changes`, generateStory(seed));
}

/** Plays a story, and compares the two sides after each change. */
export function storyScenario(name: string, story: Story): Scenario {
  const [kind] = KINDS[story.kind];
  return {
    name,
    compare: [...KINDS[story.kind], Pod],
    // Upstream raises the first two when it acts twice on a stale cache. The last is our own.
    ignoreEvents: ['FailedCreate', 'FailedDelete', 'RolloutBlocked'],
    adjust: kind === DaemonSet ? withoutRolloutOrder : withoutRolloutPhase,
    async run(world) {
      let nodes = 0;
      const addNode = (): Promise<unknown> => addOwnNode(world, ++nodes);
      if (kind === DaemonSet) while (nodes < FIRST_NODES) await addNode();
      const template = podTemplate('v1', kind === DaemonSet ? onOwnNodes(world) : {});
      await createWorkload(world, kind, { template, ...story.spec });
      await settle(world, kind, 'the start');
      for (const [index, change] of story.changes.entries()) {
        await (change.do === 'add-node' ? addNode() : apply(world, kind, change));
        await settle(world, kind, `change ${index + 1}, ${JSON.stringify(change)}`);
      }
    },
  };
}

async function apply(world: World, kind: Kind, change: Change): Promise<void> {
  if (change.do === 'patch') {
    await editSpec(world, kind, { ...change.spec, ...(change.image && withImage(change.image)) });
  } else if (change.do === 'undo') {
    await world.kubectl('rollout', 'undo', kind.plural, NAME).catch((error: unknown) => {
      if (!NOTHING_TO_UNDO.test(messageOf(error))) throw error;
    });
  } else if (change.do === 'delete-pod') {
    const pods = await world.list(Pod);
    const name = pickAlike(pods, change.pick, (pod) =>
      kind === StatefulSet
        ? (labelOf(pod, 'statefulset.kubernetes.io/pod-name') ?? '')
        : `${imageOf(pod)} ${kind === DaemonSet ? imagesOn(pods, pod.spec.nodeName) : ''}`,
    );
    if (name) await replacePod(world, name);
  } else if (change.do === 'remove-node') {
    const pods = await world.list(Pod);
    const nodes = await world.client.list(Node, {
      labelSelector: { matchLabels: { pool: world.namespace } },
    });
    const name = pickAlike(nodes, change.pick, ({ metadata }) => imagesOn(pods, metadata.name));
    if (name) await removeNode(world, name);
  }
}

/** Names differ between the sides, so both pick by what an object is like. */
function pickAlike<T extends Pod | Node>(
  objects: readonly T[],
  position: number,
  describe: (object: T) => string,
): string | undefined {
  return objects.toSorted((a, b) => compareText(describe(a), describe(b)))[
    position % objects.length
  ]?.metadata.name;
}

function imagesOn(pods: readonly Pod[], node: string | undefined): string {
  return pods
    .filter(({ spec }) => spec.nodeName === node)
    .map(imageOf)
    .sort()
    .join();
}

/** Two sides that are both slow can agree half way, so each first waits until it has come to rest. */
async function settle(world: World, kind: Kind, label: string): Promise<void> {
  await untilStatus(world, kind, {});
  let last = { state: '', since: 0 };
  await world.until(`rest after ${label}`, async () => {
    await sleep(POLL_MS);
    const [pods, workloads] = await Promise.all([world.list(Pod), world.list(kind)]);
    const state = [...pods, ...workloads].map(({ metadata }) => metadata.resourceVersion).join();
    const isBusy = pods.some((pod) => isDeleting(pod) || pod.status.phase === 'Pending');
    if (isBusy || state !== last.state) last = { state, since: performance.now() };
    return performance.now() - last.since >= POLL_MS;
  });
  await world.checkpoint(label);
}

function withoutRolloutOrder(object: Json): void {
  withoutPlacement(object);
  if (object.kind === 'Pod')
    Object.assign((object.metadata as Json).labels as Json, { 'pod-template-generation': '' });
}
