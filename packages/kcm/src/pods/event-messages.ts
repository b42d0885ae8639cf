import type { KubeObject } from '@outtree/controller-framework';

/** Upstream, too, keeps only this many events of one reason apart. */
const MOST_TOLD_SINGLY = 9;
const NAMED_IN_BURST = 20;

/**
 * Programs take a name from `Created pod: NAME`, so each pod gets a message. A burst gets only one,
 * since its events would double the writes.
 */
export function messagesAbout(verb: 'Created' | 'Deleted', pods: readonly KubeObject[]): string[] {
  const names = pods.slice(0, NAMED_IN_BURST).map(({ metadata }) => metadata.name);
  if (pods.length <= MOST_TOLD_SINGLY) return names.map((name) => `${verb} pod: ${name}`);
  const rest = pods.length > names.length ? ' and others' : '';
  return [`${verb} ${pods.length} pods: ${names.join(', ')}${rest}`];
}
