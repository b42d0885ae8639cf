import {
  type Client,
  type Draft,
  mapConcurrently,
  type ObjectName,
} from '@outtree/controller-framework';
import {
  Deployment,
  Namespace,
  Pod,
  type PodSpec,
  Service,
  ServiceAccount,
} from '@outtree/controller-framework/kinds';
import { type Size, upTo } from './benchmark.js';

const AT_ONCE = 32;

export const POD_SPEC: PodSpec = {
  containers: [
    {
      name: 'web',
      image: 'example.com/web:1',
      ports: [{ containerPort: 8080 }],
      resources: { requests: { cpu: '10m', memory: '16Mi' } },
    },
  ],
};

export function appsOf({ deployments, namespaces }: Size): Required<ObjectName>[] {
  return upTo(deployments).map((number) => ({
    namespace: `load-${number % namespaces}`,
    name: `app-${number}`,
  }));
}

export async function createNamespaces(client: Client, size: Size): Promise<void> {
  for (const number of upTo(size.namespaces)) {
    const name = `load-${number}`;
    await client.create(Namespace, { metadata: { name } });
    await client.apply(
      ServiceAccount,
      { metadata: { namespace: name, name: 'default' } },
      { fieldManager: 'bench' },
    );
  }
}

export function deploymentOf(metadata: Required<ObjectName>, replicas: number): Draft<Deployment> {
  const labels = { app: metadata.name };
  return {
    metadata,
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: POD_SPEC },
    },
  };
}

export function serviceOf(metadata: Required<ObjectName>): Draft<Service> {
  return {
    metadata,
    spec: { selector: { app: metadata.name }, ports: [{ port: 80, targetPort: 8080 }] },
  };
}

/** Deployments, each with a Service. */
export async function createApps(client: Client, size: Size): Promise<void> {
  await mapConcurrently(appsOf(size), AT_ONCE, async (name) => {
    await client.create(Service, serviceOf(name));
    await client.create(Deployment, deploymentOf(name, size.replicas));
  });
}

/** The same pods, made directly. */
export async function createBarePods(client: Client, size: Size): Promise<void> {
  await mapConcurrently(appsOf(size), AT_ONCE, async ({ namespace, name }) => {
    for (const number of upTo(size.replicas)) {
      await client.create(Pod, {
        metadata: { namespace, name: `${name}-${number}`, labels: { app: name } },
        spec: POD_SPEC,
      });
    }
  });
}
