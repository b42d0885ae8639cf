import { isConditionTrue, isDeleting } from '@outtree/controller-framework';
import { Deployment, Pod, Service } from '@outtree/controller-framework/kinds';
import type { RealCluster } from '../real-cluster.js';
import { BUSYBOX_IMAGE } from '../supplies/stand-ins.js';
import { until } from '../until.js';
import { ask } from './traffic.js';

export const namespace = 'default';
export const WEB_PORT = 8080;

type Template = Deployment['spec']['template'];
export type PodSpec = Partial<Pod['spec']>;
type Container = Pod['spec']['containers'][number];

/** It adds a line with its own name and its Node's to the page, which a volume may keep. */
const SERVE = `mkdir -p /www; echo "$POD $NODE" >> /www/index.html
trap exit TERM; busybox httpd -f -p ${WEB_PORT} -h /www & wait`;

/** Pods with the label `app`, that answer HTTP. */
export function webPods(app: string, spec: PodSpec = {}, more: Partial<Container> = {}): Template {
  const fields = { POD: 'metadata.name', NODE: 'spec.nodeName' };
  const container = {
    name: 'web',
    image: BUSYBOX_IMAGE,
    command: ['sh', '-c', SERVE],
    env: Object.entries(fields).map(([name, fieldPath]) => ({
      name,
      valueFrom: { fieldRef: { fieldPath } },
    })),
    readinessProbe: { httpGet: { port: WEB_PORT }, periodSeconds: 2, timeoutSeconds: 10 },
    ...more,
  };
  return { metadata: { labels: { app } }, spec: { containers: [container], ...spec } };
}

/** The fields that all kinds of workload have in common. */
export function workloadOf(template: Template): {
  metadata: { namespace: string; name: string };
  spec: { selector: { matchLabels: Record<string, string> }; template: Template };
} {
  const matchLabels = template.metadata?.labels ?? {};
  return {
    metadata: { namespace, name: matchLabels.app ?? '' },
    spec: { selector: { matchLabels }, template },
  };
}

/** Resolves to the address of a new Service for those pods. Only kube-proxy can make it answer. */
export async function expose({ client }: RealCluster, app: string): Promise<string> {
  const { spec } = await client.create(Service, {
    metadata: { namespace, name: app },
    spec: { selector: { app }, ports: [{ port: 80, targetPort: WEB_PORT }] },
  });
  return spec.clusterIP ?? '';
}

/** Resolves to the address of its Service, once all its pods have answered there. */
export async function deploy(
  cluster: RealCluster,
  template: Template,
  replicas: number,
): Promise<string> {
  const { metadata, spec } = workloadOf(template);
  await cluster.client.create(Deployment, { metadata, spec: { ...spec, replicas } });
  const address = await expose(cluster, metadata.name);
  await untilAllAnswer(cluster, metadata.name, address, replicas);
  return address;
}

export function podsOf({ client }: RealCluster, app: string): Promise<Pod[]> {
  return client.list(Pod, { namespace, labelSelector: { matchLabels: { app } } });
}

export function isServing(pod: Pod): boolean {
  return !isDeleting(pod) && isConditionTrue(pod.status.conditions, 'Ready');
}

/** Resolves to the pods, once that many are ready and each has answered through the Service. */
export async function untilAllAnswer(
  cluster: RealCluster,
  app: string,
  address: string,
  count: number,
): Promise<Pod[]> {
  const pods = await until(`${count} ready pods of ${app}`, async () => {
    const ready = (await podsOf(cluster, app)).filter(isServing);
    return ready.length === count && ready;
  });
  const silent = new Set(
    pods.map(({ metadata, spec }) => `${metadata.name} ${spec.nodeName ?? ''}`),
  );
  await until(`an answer from each pod of ${app}`, async () => {
    const pages = await Promise.all(pods.map(() => ask(address).catch(() => '')));
    for (const page of pages) silent.delete(page.split('\n').at(-1) ?? '');
    return silent.size === 0;
  });
  return pods;
}

/** Deletes the workloads and Services of these names, and waits for the collector and kubelets. */
export async function remove(cluster: RealCluster, ...apps: string[]): Promise<void> {
  const kinds = 'deployments,statefulsets,daemonsets,jobs,services,poddisruptionbudgets';
  await cluster.kubectl(['delete', kinds, ...apps, '--ignore-not-found', '--wait=false']);
  for (const app of apps)
    await until(`the pods of ${app} to go`, async () => (await podsOf(cluster, app)).length === 0);
}
