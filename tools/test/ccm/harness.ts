import { awsProvider } from '@outtree/aws-provider';
import { cloudControllerManager } from '@outtree/ccm';
import { Event, Service } from '@outtree/controller-framework/kinds';
import {
  type ClusterOptions,
  FakeClock,
  Kubelets,
  runControllers,
  startCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { onTestFinished, vi } from 'vitest';
import type { PolicyName } from '../../src/aws/index.js';
import { CCM_USER, startCloud } from '../../src/cloud.js';

const program = cloudControllerManager({ name: 'ccm', version: '0', providers: [awsProvider] });

export const NO_CHANGES = 'Behaving as Kubernetes 1.34.\nNo changes.\n';

export type Harness = Awaited<ReturnType<typeof startHarness>>;

/** A cluster and an account, where ccm has only the stock ClusterRole and IAM policy. */
export async function startHarness(options: ClusterOptions = {}) {
  const cluster = await startCluster({ ...options, users: { [CCM_USER]: [] } });
  const kubelets = new Kubelets(cluster, { heartbeatMs: 0 });
  const cloud = await startCloud(cluster, kubelets);
  const { client } = cluster;
  for (const [name, value] of Object.entries(cloud.aws.env)) vi.stubEnv(name, value);
  cluster.onStop(() => vi.unstubAllEnvs());
  cloud.aws.faults.allowOnlyDocumentedPolicy();

  /** Runs ccm in this process until the test ends. */
  function run(...args: string[]) {
    const clock = new FakeClock();
    const own = [
      `--kubeconfig=${cluster.kubeconfigFor(CCM_USER)}`,
      '--cloud-provider=aws',
      `--cloud-config=${cloud.configFile}`,
    ];
    const running = runControllers(cluster, program, { args: [...args, ...own], clock });
    onTestFinished(() => running.stop().then(() => undefined));
    return { ...running, clock };
  }

  return {
    cluster,
    client,
    kubelets,
    cloud,
    aws: cloud.aws,
    program,
    run,
    /** For the rest of the test, whatever policy the suite runs under. */
    usePolicy(policy: PolicyName) {
      const { settings } = cloud.aws;
      const before = settings.policy;
      settings.policy = policy;
      onTestFinished(() => void (settings.policy = before));
    },
    async command(...args: string[]) {
      const running = run(...args);
      return { code: await running.exited, output: running.stdout() || running.output() };
    },
    service: (name: string) => client.get(Service, { namespace: 'default', name }),
    hostname: (name: string) =>
      waitFor(
        `the hostname of ${name}`,
        async () =>
          (await client.get(Service, { namespace: 'default', name }))?.status.loadBalancer
            ?.ingress?.[0]?.hostname,
      ),
    async events(name: string) {
      const events = await client.list(Event, { fieldSelector: { 'involvedObject.name': name } });
      return events
        .map(({ type = '', reason = '', message = '' }) => `${type} ${reason}: ${message}`)
        .join('\n');
    },
  };
}
