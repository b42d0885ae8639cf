import { deepEqual, equal, match } from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Pod } from '@outtree/controller-framework/kinds';
import { ROOT } from '../../packaging/workspace.js';
import type { RealCluster } from '../real-cluster.js';
import { IMAGE } from '../build-image.js';
import { KUBERNETES_VERSION } from '../supplies/stand-ins.js';
import type { Check } from './check.js';
import { summaryOf, withTraffic } from './traffic.js';
import { deploy, remove, webPods } from './web.js';

/** The manual's commands, by the number of their step. */
function stepsOf(page: string): string[] {
  return readFileSync(join(ROOT, page), 'utf8')
    .split(/^## (?=\d\.)/m)
    .map((section) => [...section.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, b]) => b).join(''));
}

async function staticPod({
  client,
  controlPlane,
}: RealCluster): Promise<Pod['spec']['containers']> {
  const name = `kube-controller-manager-${controlPlane.name}`;
  return (await client.get(Pod, { namespace: 'kube-system', name }))?.spec.containers ?? [];
}

export const kcmSwap: Check = {
  name: 'swap-kcm',
  title: "kcm is swapped in for upstream's manager and out again, by the manual's commands",
  async run(cluster) {
    const [, prepare = '', plan = '', swap = '', verify = '', rollBack = ''] =
      stepsOf('docs/kubeadm.md');
    const paste = (...steps: string[]): Promise<string> =>
      cluster.controlPlane.machine.run(['cd', prepare, ...steps].join('\n'));
    if (cluster.ours) await paste(rollBack);
    const [stock] = await staticPod(cluster);
    equal(stock?.image, `registry.k8s.io/kube-controller-manager:${KUBERNETES_VERSION}`);
    const address = await deploy(cluster, webPods('web'), 3);

    const traffic = await withTraffic(address, async () => {
      match(await paste(plan, swap, verify), /^No changes[^]*"Became the leader"/m);
      deepEqual(await staticPod(cluster), [{ ...stock, image: IMAGE }]);
      match(await paste(rollBack), /successfully acquired lease/);
      deepEqual(await staticPod(cluster), [stock]);
    });
    deepEqual(traffic.failures, []);
    await remove(cluster, 'web');
    return [
      'the plan, run from the image with the live flags, was empty',
      'only the image of the static pod changed, and no other pod restarted',
      summaryOf(traffic),
    ];
  },
};
