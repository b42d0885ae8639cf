import { deepEqual, equal, match } from 'node:assert/strict';
import { Service } from '@outtree/controller-framework/kinds';
import { type RunningProcess, startProcess } from '@outtree/controller-framework/testing';
import { SHARED_CCM_LEASE, upstreamCcmCommand } from '../../managers.js';
import { POD_RANGE } from '../kubeadm.js';
import type { RealCluster } from '../real-cluster.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { namespace } from './web.js';

const SHOP = { namespace, name: 'balanced' };
const LOGS = ['--namespace=kube-system', 'logs', 'deployment/outtree-ccm'];

/** Follows the chart's own notes, and resolves to what their commands print. */
async function install(cluster: RealCluster, mode: string): Promise<string[]> {
  const notes = await cluster.installChart('ccm', `--set=mode=${mode}`);
  const printed = [];
  for (const [command] of notes.matchAll(/(?<=^ +)kubectl .*/gm))
    printed.push(await cluster.controlPlane.machine.run(command));
  return printed;
}

/** Starts upstream's manager, and then removes ours. */
async function handBack(cluster: RealCluster): Promise<RunningProcess> {
  const flags = [`--cluster-cidr=${POD_RANGE}`, SHARED_CCM_LEASE];
  const { program, args, env } = await upstreamCcmCommand(cluster, cluster, flags);
  const upstream = startProcess(program, args, { env });
  await cluster.helm('uninstall', 'ccm');
  await upstream.waitFor('it leads', () =>
    upstream.output().includes('Starting service controller'),
  );
  return upstream;
}

export const ccmSwap: Check = {
  name: 'swap-ccm',
  title: "ccm's chart is removed for upstream's manager, and takes over from it again",
  async run(cluster) {
    const { client, aws } = cluster;
    const upstream = await handBack(cluster);
    await client.create(Service, {
      metadata: SHOP,
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
    });
    const hostname = await until(
      "upstream's load balancer",
      async () => (await client.get(Service, SHOP))?.status.loadBalancer?.ingress?.[0]?.hostname,
    );
    const before = await aws.inventory();

    for (const mode of ['doctor', 'plan']) {
      const [, report, exitCode] = await install(cluster, mode);
      equal(exitCode, '0', report);
    }
    match((await install(cluster, 'run')).join(), /"Standing by"/);
    await upstream.stop('SIGTERM');
    await until('ccm to look at the load balancer', async () =>
      (await client.get(Service, SHOP))?.status.conditions?.some(({ status }) => status === 'True'),
    );
    match(await cluster.kubectl(LOGS), /"Became the leader"/);
    deepEqual(await aws.inventory(), before);
    await cluster.kubectl(['delete', 'service', SHOP.name, '--timeout=4m']);
    return [
      'the doctor and plan Jobs found nothing',
      `${hostname}, the routes and the rules are as upstream left them`,
    ];
  },
};
