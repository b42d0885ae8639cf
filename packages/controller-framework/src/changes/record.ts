import type { Proposal, Why } from '../client/writes.js';
import type { Logger } from '../support/logger.js';
import type { Metrics } from '../support/metrics.js';
import { keyOf } from '../values/object.js';

const NAMED_OBJECTS = 10;

/** The outcome is unknown when the reply was lost. */
export type Recorder = (
  proposal: Pick<Proposal<unknown>, 'change' | 'why' | 'write'>,
  log: Logger,
  outcome?: 'unknown',
) => void;

/** Logs and counts one controller's changes. Their content is left out, as it may be secret. */
export function recorder(metrics: Metrics, controller: string): Recorder {
  const changes = metrics.counter({
    name: 'controller_changes_total',
    help: 'Changes that were sent, to the cluster or outside it.',
    labelNames: ['controller', 'action', 'resource', 'reason'],
  });
  return ({ change: { action, resource, name }, why, write }, log, outcome) => {
    const { reason } = why;
    changes.inc({ controller, action, resource, reason });
    if (!log.shows(2)) return;
    const subresource = write?.subresource;
    const objects = objectsBehind(why);
    log.verbose(2, 'Changed', { action, resource, name, subresource, reason, objects, outcome });
  };
}

/** Each as `Kind namespace/name`. */
export function objectsBehind({ objects = [] }: Why): string[] | undefined {
  const names = objects.slice(0, NAMED_OBJECTS).map((object) => {
    const { namespace, name = '' } = 'metadata' in object ? object.metadata : object;
    return `${object.kind ?? ''} ${keyOf({ namespace, name })}`;
  });
  if (objects.length > NAMED_OBJECTS) names.push(`${objects.length - NAMED_OBJECTS} more`);
  return names.length > 0 ? names : undefined;
}
