import { Labels } from '@outtree/cloud-provider-api';
import { isDeleting, labelOf } from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import type { ApiProxy, TestCluster } from '@outtree/controller-framework/testing';
import { structures } from '../aws/protocol.js';
import type { TestCloud } from '../cloud.js';

/** Judges each removal as it is asked for. The function gives every violation so far. */
export function watchCloudInvariants(
  { client }: TestCluster,
  proxy: ApiProxy,
  { aws }: TestCloud,
): () => string[] {
  const violations = new Set<string>();
  const instanceOf = (node: Node): string => node.spec.providerID?.split('/').at(-1) ?? '';
  // Moto forgets no instance, so one that it does not know lives elsewhere.
  const lives = async (id: string): Promise<boolean> => {
    const Filters = [{ Name: 'instance-id', Values: [id] }];
    const { Reservations } = await aws.ec2.describeInstances({ Filters });
    return Reservations?.[0]?.Instances?.[0]?.State?.Name !== 'terminated';
  };

  proxy.intercept(async ({ verb, resource, name }) => {
    if (verb !== 'delete' || resource !== 'nodes' || !name) return undefined;
    const node = await client.get(Node, { name });
    if (node && (await lives(instanceOf(node))))
      violations.add(`the Node ${name} was deleted while its instance lived`);
    return undefined;
  });

  aws.faults.intercept(
    ({ action }) => action.startsWith('Deregister'),
    async (request, next) => {
      const ids = ['Instances.member', 'Targets.member']
        .flatMap((list) => structures(request.params, list))
        .map(({ InstanceId, Id }) => InstanceId ?? Id);
      for (const node of await client.list(Node)) {
        const serves = !isDeleting(node) && !labelOf(node, Labels.excludeFromLoadBalancers);
        if (serves && ids.includes(instanceOf(node)) && (await lives(instanceOf(node))))
          violations.add(
            `the backend of the Node ${node.metadata.name} was removed while it served`,
          );
      }
      return next(request);
    },
  );
  return () => [...violations];
}
