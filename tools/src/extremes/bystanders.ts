import type { Client } from '@outtree/controller-framework';
import { Deployment, Endpoints, Service } from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { LABELS, template, workload } from './parts.js';
import type { Workshop } from './shape.js';

/** Makes ordinary objects of another tenant, and throws unless they are served. */
export async function serveBystanders(
  client: Client,
  add: Workshop['add'],
  { withCloud, signal }: { withCloud: boolean; signal: AbortSignal },
): Promise<void> {
  const until = (what: string, probe: () => Promise<unknown>): Promise<unknown> =>
    waitFor(what, probe, { signal });
  const deployment = await add(
    Deployment,
    workload({ template: template({ priorityClassName: undefined }) }),
  );
  const service = await add(Service, {
    spec: {
      type: withCloud ? 'LoadBalancer' : 'ClusterIP',
      selector: LABELS,
      ports: [{ port: 80 }],
    },
  });
  await until(
    "a bystander's pod",
    async () => (await client.get(Deployment, deployment.metadata))?.status.replicas,
  );
  await until("a bystander's Endpoints", () => client.get(Endpoints, service.metadata));
  if (withCloud)
    await until(
      "a bystander's load balancer",
      async () => (await client.get(Service, service.metadata))?.status.loadBalancer?.ingress,
    );
}
