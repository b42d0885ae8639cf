import { deepEqual, equal, match } from 'node:assert/strict';
import { Service } from '@outtree/controller-framework/kinds';
import { type RunningProcess, startProcess } from '@outtree/controller-framework/testing';
import { blocksUnder } from '../../docs/commands.js';
import { SHARED_CCM_LEASE, upstreamCcmCommand } from '../../managers.js';
import { POD_RANGE } from '../kubeadm.js';
import type { RealCluster } from '../real-cluster.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { agreement } from './shadowing.js';
import { namespace } from './web.js';

const LOGS = ['--namespace=kube-system', 'logs', 'deployment/outtree-ccm'];

/** Follows the chart's own notes, and resolves to what their commands print. */
async function install(cluster: RealCluster, mode: string): Promise<string[]> {
  const notes = await cluster.installChart(`--set=mode=${mode}`);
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

/** Resolves to its host name. */
async function addLoadBalancer({ client }: RealCluster, name: string): Promise<string> {
  const metadata = { namespace, name };
  await client.create(Service, { metadata, spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } });
  return until(
    `a load balancer for ${name}`,
    async () => (await client.get(Service, metadata))?.status.loadBalancer?.ingress?.[0]?.hostname,
  );
}

export const ccmSwap: Check = {
  name: 'swap-ccm',
  title: "ccm's chart is removed for upstream's manager, and takes over from it again",
  async run(cluster) {
    const remove = (name: string): Promise<string> =>
      cluster.kubectl(['delete', 'service', name, '--timeout=4m']);
    const upstream = await handBack(cluster);
    const hostname = await addLoadBalancer(cluster, 'inherited');
    const before = await cluster.aws.inventory();

    for (const mode of ['doctor', 'plan']) {
      const [, report, exitCode] = await install(cluster, mode);
      equal(exitCode, '0', report);
    }
    await install(cluster, 'shadow');
    await addLoadBalancer(cluster, 'shadowed');
    await remove('shadowed');
    const [, readReport = ''] = blocksUnder('docs/chart.md', 'A shadow');
    const agreed = await agreement('service-lb-controller', () =>
      cluster.controlPlane.machine.run(`cd\n${readReport}`),
    );
    match((await install(cluster, 'run')).join(), /"Standing by"/);
    await upstream.stop('SIGTERM');
    await addLoadBalancer(cluster, 'probe');
    await remove('probe');
    match(await cluster.kubectl(LOGS), /"Became the leader"/);
    deepEqual(await cluster.aws.inventory(), before);
    await remove('inherited');
    return [
      'the doctor and plan Jobs found nothing',
      agreed,
      `${hostname}, the routes and the rules are as upstream left them`,
    ];
  },
};
