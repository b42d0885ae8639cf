// Pure: which removals from a serving load balancer nothing in Kubernetes asks for.

import { isDeepStrictEqual } from 'node:util';
import { type Instance, isLive } from '../instances/instance.js';
import type { ClusterTags } from '../tags.js';
import type { Model } from './model/model.js';

/** The settings whose edit asks for the removal of something that may be serving. */
const SETTINGS = {
  subnets: ({ subnets }: Model): unknown => subnets.toSorted(),
  groups: (model: Model): unknown =>
    model.kind === 'classic' ? model.groups : model.securityGroups,
  families: (model: Model): unknown =>
    // Stryker disable next-line ConditionalExpression: the other kind has no such field
    model.kind === 'network' && model.addressType === 'dualstack',
  replacement: (model: Model): unknown => [
    model.allowReplacement,
    model.internal,
    // Stryker disable next-line ConditionalExpression: the other kind has no such fields
    model.kind === 'network' && [model.elasticIps, model.privateIps],
  ],
};

type Setting = keyof typeof SETTINGS;
export type Aspect = Setting | 'anything';

/** What is known of the edits to a Service that its load balancer may not have yet. */
export interface Intent {
  readonly edited: ReadonlySet<Aspect>;
  /** No sync has succeeded since the start, so Kubernetes may have changed unseen. */
  readonly isFirst: boolean;
  /** The doubts that the Service's status lists, which outlive a restart. */
  readonly held: string;
}

export function editedAspects(before: Model, after: Model): Aspect[] {
  return (Object.keys(SETTINGS) as Setting[]).filter(
    (aspect) => !isDeepStrictEqual(SETTINGS[aspect](before), SETTINGS[aspect](after)),
  );
}

/** What an unseen change could explain counts as asked for, unless it was in doubt before. */
function mayBeAskedFor(id: string, { isFirst, held }: Intent): boolean {
  return isFirst && !held.includes(id);
}

function unasked(aspect: Aspect, ids: readonly string[], intent: Intent): string[] {
  return intent.edited.has(aspect) ? [] : ids.filter((id) => !mayBeAskedFor(id, intent));
}

/**
 * Discovery rests on tags and routes alone, so there an unseen edit explains nothing. An `unrouted`
 * subnet serves no one, and goes whenever upstream would take it: at any edit, or at a start.
 */
export function doubtSubnets(
  leaving: readonly string[],
  { subnets }: Model,
  intent: Intent,
  unrouted?: readonly string[],
): string | undefined {
  const isFirst = intent.isFirst && subnets.length > 0;
  const ids = unasked('subnets', leaving, { ...intent, isFirst }).filter(
    (id) => !unrouted?.includes(id) || unasked('anything', [id], intent).length > 0,
  );
  if (ids.length === 0) return undefined;
  return `no edit of the Service asks it to leave ${ids.join(', ')}; check the tags and routes there`;
}

export function doubtGroups(leaving: readonly string[], intent: Intent): string | undefined {
  const ids = unasked('groups', leaving, intent);
  if (ids.length === 0) return undefined;
  return `no edit of the Service asks it to give up the security group ${ids.join(', ')}`;
}

export function doubtReplacement(hostname: string, intent: Intent): string | undefined {
  if (unasked('replacement', [hostname], intent).length === 0) return undefined;
  return `no edit of the Service asks for ${hostname} to be replaced`;
}

/** For a registered instance that this process has not known as a Node's: did someone else add it? */
export function isStranger(instance: Instance, cluster: ClusterTags, intent: Intent): boolean {
  const mayHaveBeenNode = cluster.includes(instance.tags) && mayBeAskedFor(instance.id, intent);
  return isLive(instance) && instance.state !== 'shutting-down' && !mayHaveBeenNode;
}

export function doubtBackends(strangers: readonly string[]): string {
  return `the backends ${strangers.toSorted().join(', ')} are alive, and no Node has left for them`;
}
