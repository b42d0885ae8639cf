import { deepEqual, equal, match } from 'node:assert/strict';
import { isDeleting } from '@outtree/controller-framework';
import { Pod } from '@outtree/controller-framework/kinds';
import { blocksUnder } from '../../docs/commands.js';
import type { RealCluster } from '../real-cluster.js';
import { IMAGE } from '../build-image.js';
import { KUBERNETES_VERSION } from '../supplies/stand-ins.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { agreement } from './shadowing.js';
import { summaryOf, withTraffic } from './traffic.js';
import { deploy, namespace, remove, webPods } from './web.js';

const blocksOf = (step: string): string[] => blocksUnder('docs/kubeadm.md', step);

async function staticPod({
  client,
  controlPlane,
}: RealCluster): Promise<Pod['spec']['containers']> {
  const name = `kube-controller-manager-${controlPlane.name}`;
  return (await client.get(Pod, { namespace: 'kube-system', name }))?.spec.containers ?? [];
}

export const kcmSwap: Check = {
  name: 'swap-kcm',
  title:
    "kcm shadows upstream's manager, and is swapped in and out again, by the manual's commands",
  async run(cluster) {
    const paste = (...blocks: string[]): Promise<string> =>
      cluster.controlPlane.machine.run(['cd', ...blocksOf('1. Prepare'), ...blocks].join('\n'));
    const follow = (...steps: string[]): Promise<string> => paste(...steps.flatMap(blocksOf));
    if (cluster.ours) await follow('6. Go back');
    const [stock] = await staticPod(cluster);
    equal(stock?.image, `registry.k8s.io/kube-controller-manager:${KUBERNETES_VERSION}`);
    const address = await deploy(cluster, webPods('web'), 3);

    match(await follow('2. Try'), /^ok +rights[^]*^No changes/m);

    const [startShadow = '', readReport = '', removeShadow = ''] = blocksOf('3. Shadow');
    await paste(startShadow, readReport);
    await cluster.kubectl(['rollout', 'restart', 'deployment/web']);
    await cluster.kubectl(['rollout', 'status', 'deployment/web', '--timeout=4m']);
    const agreed = await agreement('deployment-controller', () => paste(readReport));
    await paste(removeShadow);
    await until('the old pods to go', async () => {
      const pods = await cluster.client.list(Pod, { namespace });
      return !pods.some(isDeleting);
    });

    const traffic = await withTraffic(address, async () => {
      match(await follow('4. Swap', '5. Verify'), /"Became the leader"[^]*^\[\]$/m);
      deepEqual(await staticPod(cluster), [{ ...stock, image: IMAGE }]);
      match(await follow('6. Go back'), /successfully acquired lease/);
      deepEqual(await staticPod(cluster), [stock]);
    });
    deepEqual(traffic.failures, []);
    await remove(cluster, 'web');
    return [
      'from the image and with the live flags, the doctor found nothing and the plan was empty',
      agreed,
      'only the image of the static pod changed, and no other pod restarted',
      summaryOf(traffic),
    ];
  },
};
