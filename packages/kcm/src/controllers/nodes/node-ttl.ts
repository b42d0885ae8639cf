import {
  annotationOf,
  changed,
  type Controller,
  defineController,
  reconcile,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { parseCount } from '../../numbers.js';
import { nodesIn } from '../../views/nodes.js';

const ANNOTATION = 'node.alpha.kubernetes.io/ttl';
/** They overlap, so that a cluster near a limit does not rewrite its Nodes again and again. */
const STEPS = [
  { ttl: '0', from: 0, to: 100 },
  { ttl: '15', from: 90, to: 500 },
  { ttl: '30', from: 450, to: 1000 },
  { ttl: '60', from: 900, to: 2000 },
  { ttl: '300', from: 1800, to: Infinity },
];

/** The current value if it still suits a cluster of this size, and otherwise the lowest that does. */
export function ttlFor(nodeCount: number, current: string | undefined): string {
  const suitable = STEPS.filter(({ from, to }) => from <= nodeCount && nodeCount <= to).map(
    ({ ttl }) => ttl,
  );
  const seconds = String(parseCount(current));
  return current && suitable.includes(seconds) ? current : (suitable[0] ?? '0');
}

export const nodeTtl: Controller = defineController({
  name: 'ttl-controller',
  aliases: ['ttl'],
  summary: 'Tells kubelets how long they may cache objects, by the size of the cluster.',
  serviceAccount: 'ttl-controller',
  setup({ cache }) {
    const nodes = nodesIn(cache);
    let clusterTtl: string | undefined;
    return reconcile(nodes)
      .named('ttlcontroller')
      .when(changed((node) => annotationOf(node, ANNOTATION)))
      .onChange(nodes, (_before, _after, queue) => {
        const previous = clusterTtl;
        clusterTtl = ttlFor(nodes.size, previous);
        if (previous !== clusterTtl) for (const key of nodes.keys()) queue.add(key);
      })
      .with(async (node, { client }) => {
        const current = annotationOf(node, ANNOTATION);
        if (ttlFor(nodes.size, current) === current) return;
        await client.because('TtlOutdated').patch(Node, node, {
          metadata: { annotations: { [ANNOTATION]: ttlFor(nodes.size, clusterTtl) } },
        });
      });
  },
});
