import { Dice } from '../../dice.js';
import { CLAIM_TEMPLATE } from '../fixtures/stateful-sets.js';
import { BROKEN, NAME } from '../fixtures/workloads.js';

export type WorkloadKind = keyof typeof GENERATORS;

/** `pick` is a position among the pods or Nodes, which wraps around. */
export type Change =
  | { readonly do: 'patch'; readonly spec?: object; readonly image?: string }
  | { readonly do: 'delete-pod' | 'remove-node'; readonly pick: number }
  | { readonly do: 'undo' | 'add-node' };

/** A workload, and what happens to it. */
export interface Story {
  readonly kind: WorkloadKind;
  readonly spec: object;
  readonly changes: readonly Change[];
}

const CHANGES_PER_STORY = 7;

function imageFrom(dice: Dice): string {
  return dice.pick('v1', 'v2', 'v3', 'v4', BROKEN, BROKEN);
}

interface Generator {
  spec(dice: Dice): object;
  change(dice: Dice): Change;
}

const scale = (dice: Dice): Change => ({ do: 'patch', spec: { replicas: dice.below(7) } });
const edit = (dice: Dice): Change => ({ do: 'patch', image: imageFrom(dice) });
const deletePod = (dice: Dice): Change => ({ do: 'delete-pod', pick: dice.below(12) });
const undo = (): Change => ({ do: 'undo' });
const pause = (dice: Dice): Change => ({ do: 'patch', spec: { paused: dice.below(2) === 0 } });
const addNode = (): Change => ({ do: 'add-node' });
const removeNode = (dice: Dice): Change => ({ do: 'remove-node', pick: dice.below(12) });
const partition = (dice: Dice): Change => ({
  do: 'patch',
  spec: { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: dice.below(3) } } },
});

// A bare set is not edited: which of its old and new pods a scale-down takes is left to chance.
const GENERATORS = {
  Deployment: {
    spec: (dice) => ({
      replicas: 1 + dice.below(5),
      revisionHistoryLimit: dice.pick(0, 1, 10),
      strategy: dice.pick<object>(
        {},
        { type: 'Recreate' },
        { rollingUpdate: { maxSurge: 0, maxUnavailable: dice.pick<unknown>(1, 2, '10%') } },
        {
          rollingUpdate: {
            maxSurge: dice.pick<unknown>(1, 3, '50%'),
            maxUnavailable: dice.pick<unknown>(0, 1, '50%'),
          },
        },
      ),
    }),
    change: (dice) => dice.pick(scale, scale, edit, edit, edit, pause, undo, deletePod)(dice),
  },
  StatefulSet: {
    spec: (dice) => ({
      replicas: 1 + dice.below(3),
      revisionHistoryLimit: dice.pick(0, 1, 10),
      podManagementPolicy: dice.pick('OrderedReady', 'Parallel'),
      updateStrategy: dice.pick({}, {}, { type: 'OnDelete' }),
      ordinals: { start: dice.pick(0, 0, 9) },
      volumeClaimTemplates: dice.pick([], [CLAIM_TEMPLATE]),
    }),
    change: (dice) => dice.pick(scale, scale, edit, edit, partition, undo, deletePod)(dice),
  },
  DaemonSet: {
    spec: (dice) => ({
      revisionHistoryLimit: dice.pick(0, 1, 10),
      updateStrategy: dice.pick<object>(
        { type: 'OnDelete' },
        { rollingUpdate: { maxUnavailable: dice.pick<unknown>(1, 2, '50%') } },
        { rollingUpdate: { maxUnavailable: 0, maxSurge: dice.pick<unknown>(1, 2, '50%') } },
      ),
    }),
    change: (dice) => dice.pick(edit, edit, addNode, removeNode, undo, deletePod)(dice),
  },
  ReplicaSet: {
    spec: (dice) => ({ replicas: dice.below(5) }),
    change: (dice) => dice.pick(scale, deletePod)(dice),
  },
  ReplicationController: {
    spec: (dice) => ({ replicas: dice.below(5), selector: { app: NAME } }),
    change: (dice) => dice.pick(scale, deletePod)(dice),
  },
} satisfies Record<string, Generator>;

const ROTATION = ['Deployment', 'StatefulSet', 'DaemonSet', 'Deployment'] as const;

/** The same seed always gives the same story. */
export function generateStory(seed: number): Story {
  const dice = new Dice(seed);
  const kind =
    seed % 20 === 0
      ? dice.pick<WorkloadKind>('ReplicaSet', 'ReplicationController')
      : (ROTATION[seed % ROTATION.length] ?? 'Deployment');
  const generator: Generator = GENERATORS[kind];
  return {
    kind,
    spec: generator.spec(dice),
    changes: Array.from({ length: CHANGES_PER_STORY }, () => generator.change(dice)),
  };
}
