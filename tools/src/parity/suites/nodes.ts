import { findCondition, isDeleting } from '@outtree/controller-framework';
import { Node, Pod, type Taint } from '@outtree/controller-framework/kinds';
import { createPod, HOLD, untilNames } from '../fixtures/objects.js';
import { setPods } from '../fixtures/workloads.js';
import type { Suite, World } from '../suite.js';

/** Each scenario has a zone of its own, with one Node that stays healthy. */
async function addNodes(world: World, ...suffixes: string[]): Promise<string[]> {
  const names = ['healthy', ...suffixes].map((suffix) => `${world.namespace}-${suffix}`);
  for (const name of names) {
    await world.kubelets.addNode(name, {
      labels: { 'topology.kubernetes.io/zone': world.namespace },
    });
    await untilTaints(world, name);
  }
  return names.slice(1);
}

async function untilTaints(world: World, name: string, ...wanted: string[]): Promise<void> {
  await world.until(`the taints ${wanted.join()} on ${name}`, async () => {
    const taints = (await world.get(Node, name))?.spec.taints ?? [];
    return (
      taints
        .map(({ key, effect }) => `${key.replace('node.kubernetes.io/', '')}:${effect}`)
        .sort()
        .join() === wanted.join()
    );
  });
}

function setTaints(world: World, name: string, ...taints: Taint[]): Promise<void> {
  return world.patch(Node, name, { spec: { taints } });
}

async function untilPods(world: World, what: string, test: (pod: Pod) => unknown): Promise<void> {
  await world.until(`the pods to be ${what}`, async () => (await world.list(Pod)).every(test));
}

const isRunning = (pod: Pod): boolean => pod.status.phase === 'Running';

export const suite: Suite = {
  manager: 'kcm',
  controllers: ['nodelifecycle', 'taint-eviction-controller', 'podgc', 'ttl'],
  flags: () => [
    '--node-monitor-period=500ms',
    '--node-monitor-grace-period=12s',
    '--node-startup-grace-period=12s',
    '--node-eviction-rate=10',
    '--terminated-pod-gc-threshold=0',
  ],
  kubelets: { heartbeatMs: 1000, schedule: false },
  nodes: 1,
  scenarios: [
    {
      name: 'pods that no kubelet will end are failed and deleted',
      compare: [Pod],
      async run(world) {
        const [retired = ''] = await addNodes(world, 'retired');
        await createPod(world, 'orphaned', { nodeName: 'never-there' }, [HOLD]);
        await createPod(world, 'unscheduled', {}, [HOLD]);
        await createPod(
          world,
          'retired',
          { nodeName: retired, tolerations: [{ operator: 'Exists' }] },
          [HOLD],
        );
        await world.until('one to run', async () => (await world.list(Pod)).some(isRunning));
        setPods(world, 'ignored');
        await setTaints(world, retired, {
          key: 'node.kubernetes.io/out-of-service',
          effect: 'NoSchedule',
        });
        world.kubelets.setNodeState(retired, 'not-ready');
        await world.kubectl('delete', 'pod', 'unscheduled', 'retired', '--wait=false');
        await untilPods(
          world,
          'failed',
          ({ status, metadata }) =>
            status.phase === 'Failed' && metadata.deletionGracePeriodSeconds === 0,
        );
      },
    },
    {
      name: "a Node's conditions and its cordon become taints",
      compare: [Node],
      async run(world) {
        const [name = ''] = await addNodes(world, 'troubled');
        await world.checkpoint('healthy');
        await world.cluster.kubectl('cordon', name);
        const node = await world.until('the Node', () => world.get(Node, name));
        await world.client.strategicPatch(
          Node,
          node,
          { status: { conditions: [{ type: 'NetworkUnavailable', status: 'True' }] } },
          { subresource: 'status' },
        );
        world.kubelets.setNodeState(name, 'not-ready');
        await untilTaints(
          world,
          name,
          'network-unavailable:NoSchedule',
          'not-ready:NoExecute',
          'not-ready:NoSchedule',
          'unschedulable:NoSchedule',
        );
        await world.checkpoint('troubled');
        await world.cluster.kubectl('uncordon', name);
        world.kubelets.setNodeState(name, 'ready');
        await untilTaints(world, name, 'network-unavailable:NoSchedule');
        await world.cluster.kubectl('delete', 'node', name);
      },
    },
    {
      name: 'a silent Node turns unknown, evicts by tolerations, and recovers',
      compare: [Node, Pod],
      async run(world) {
        const [nodeName = ''] = await addNodes(world, 'silent');
        await world.client.create(Node, { metadata: { name: `${world.namespace}-mute` } });
        await createPod(world, 'patient', { nodeName });
        await createPod(world, 'hasty', {
          nodeName,
          tolerations: [
            {
              key: 'node.kubernetes.io/unreachable',
              operator: 'Exists',
              effect: 'NoExecute',
              tolerationSeconds: 1,
            },
          ],
        });
        await untilPods(world, 'running', isRunning);
        world.kubelets.setNodeState(nodeName, 'silent');
        await untilTaints(world, nodeName, 'unreachable:NoExecute', 'unreachable:NoSchedule');
        await untilPods(
          world,
          'unready',
          (pod) =>
            findCondition(pod.status.conditions, 'Ready')?.status === 'False' &&
            isDeleting(pod) === (pod.metadata.name === 'hasty'),
        );
        await world.checkpoint('unreachable');
        world.kubelets.setNodeState(nodeName, 'ready');
        await untilTaints(world, nodeName);
        await untilNames(world, Pod, 'patient');
      },
    },
    {
      name: 'a NoExecute taint evicts at once, later or never, and its removal cancels',
      compare: [Pod],
      async run(world) {
        const [nodeName = ''] = await addNodes(world, 'tainted');
        const limits = { brief: 1, endless: 9223372036854775807n, forever: undefined, long: 3000 };
        for (const [name, tolerationSeconds] of Object.entries(limits)) {
          await createPod(world, name, {
            nodeName,
            tolerations: [{ key: 'repair', value: 'now', effect: 'NoExecute', tolerationSeconds }],
          });
        }
        await createPod(world, 'intolerant', {
          nodeName,
          tolerations: [{ key: 'repair', value: 'later' }],
        });
        await untilPods(world, 'running', isRunning);
        setPods(world, 'ignored');
        await setTaints(world, nodeName, { key: 'repair', value: 'now', effect: 'NoExecute' });
        await untilPods(
          world,
          'judged',
          (pod) => isDeleting(pod) === ['brief', 'intolerant'].includes(pod.metadata.name),
        );
        await world.checkpoint('tainted');
        await setTaints(world, nodeName);
      },
    },
  ],
};
