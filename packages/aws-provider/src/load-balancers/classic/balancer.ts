import {
  CreateLoadBalancerCommand,
  DescribeLoadBalancerAttributesCommand,
  type LoadBalancerDescription,
} from '@aws-sdk/client-elastic-load-balancing';
import { toAwsTags } from '../../tags.js';
import { noteCreated } from '../existing.js';
import type { ClassicModel } from '../model/classic.js';
import type { Sync } from '../sync.js';
import { creationTags } from '../user-tags.js';
import { attributesStep, differingSections, INITIAL_ATTRIBUTES } from './diff.js';
import { listenerText } from './listener-diff.js';

export async function createBalancer(
  sync: Sync,
  model: ClassicModel,
  Subnets: string[],
  SecurityGroups: string[],
): Promise<LoadBalancerDescription> {
  const tags = creationTags(sync, model);
  const Scheme = model.internal ? 'internal' : 'internet-facing';
  const reply = await sync.create({
    action: 'create',
    resource: 'classic load balancer',
    name: model.name,
    after: {
      scheme: Scheme,
      listeners: model.listeners.map(listenerText),
      subnets: Subnets,
      securityGroups: SecurityGroups,
      tags: Object.fromEntries(tags),
    },
    api: 'elb',
    command: new CreateLoadBalancerCommand({
      LoadBalancerName: model.name,
      Scheme: model.internal ? Scheme : undefined,
      Listeners: [...model.listeners],
      Subnets,
      SecurityGroups,
      Tags: toAwsTags(tags),
    }),
  });
  const classic = {
    LoadBalancerName: model.name,
    DNSName: reply?.DNSName,
    SecurityGroups,
    ListenerDescriptions: model.listeners.map((Listener) => ({ Listener })),
  };
  noteCreated(sync, model, { classic });
  return classic;
}

export async function syncAttributes(
  sync: Sync,
  model: ClassicModel,
  isNew: boolean,
): Promise<void> {
  const command = new DescribeLoadBalancerAttributesCommand({ LoadBalancerName: model.name });
  const { LoadBalancerAttributes: actual = INITIAL_ATTRIBUTES } = isNew
    ? {}
    : await sync.cloud.clients.elb.send(command, sync.signal);
  await sync.applyEach(differingSections(model, actual), (sections) =>
    sync.apply(attributesStep(model, actual, sections)),
  );
}
