import { Outdated } from '../changes/gate.js';
import type { PlannedChange } from '../changes/plan-sink.js';
import { Planner } from '../changes/planner.js';
import { Rights } from '../changes/rights.js';
import { resourceName } from '../kinds/kind.js';
import { eventsInto } from '../runtime/events.js';
import { runSinglePass } from '../runtime/single-pass.js';
import { isHeld, messageOf } from '../support/errors.js';
import { compareText } from '../values/compare.js';
import { keyOf } from '../values/object.js';
import type { Manager } from './manager.js';
import type { RunningController } from './running-controller.js';

const SYNC_CHECK_MS = 250;
const NOT_SERVED = 'the API server does not serve it';

/** One thing that a plan says beside its changes. */
export interface PlanNote {
  readonly controller: string;
  /** The key or the object that it is about. */
  readonly subject: string;
  readonly message: string;
}

/** What the controllers would do first. What would follow from those writes is not in it. */
export interface Plan {
  /** The release of Kubernetes that the program behaves as, if it follows one. */
  readonly release?: string;
  /** The controllers that would not run on this cluster, though the flags select them. */
  readonly idle?: PlanNote[];
  readonly changes: (PlannedChange & { readonly controller: string })[];
  /** The Warning events that they would raise. */
  readonly warnings: PlanNote[];
  /** The reconciles that failed, so that their changes are not known. */
  readonly errors: PlanNote[];
}

/** Syncs the caches and runs every key once. It takes no Lease, and stores nothing. */
export async function makePlan(manager: Manager, signal: AbortSignal): Promise<Plan> {
  const plan: Plan = { changes: [], warnings: [], errors: [] };
  const idle = [...manager.keptOff].map(([controller, message]) => ({
    controller,
    subject: 'release',
    message,
  }));
  manager.cache.start();
  try {
    await untilSynced(manager, signal);
    const rights = new Rights(manager.cache.requester, signal);
    for (const { name: controller, cache } of manager.controllers)
      for (const subject of cache.unserved) idle.push({ controller, subject, message: NOT_SERVED });
    const able = manager.controllers.filter(({ cache }) => cache.unserved.length === 0);
    await Promise.all(able.map((each) => addPlanOf(each, plan, rights, signal)));
    signal.throwIfAborted();
  } finally {
    manager.cache.stop();
  }
  // The sort is stable, so each controller's steps stay in their order.
  for (const entries of [plan.changes, plan.warnings, plan.errors])
    entries.sort((a, b) => compareText(a.controller, b.controller));
  return idle.length > 0 ? { ...plan, idle } : plan;
}

async function addPlanOf(
  running: RunningController,
  plan: Plan,
  rights: Rights,
  signal: AbortSignal,
): Promise<void> {
  const controller = running.name;
  const events = eventsInto(
    ({ type, target: { kind = '', namespace, name = '' }, reason, message }) => {
      if (type === 'Warning')
        plan.warnings.push({
          controller,
          subject: `${kind} ${keyOf({ namespace, name })}`,
          message: `${reason}: ${message}`,
        });
    },
  );
  const planner = new Planner(rights, {
    list: (change) => plan.changes.push({ controller, ...change }),
    warn: (subject, message) => plan.warnings.push({ controller, subject, message }),
  });
  const host = running.host(signal, events, { plan: planner });
  for (const loop of running.loops) {
    await runSinglePass(loop, host, (subject, error) => {
      // A hold has raised its own warning.
      if (isHeld(error)) return;
      const notes = error instanceof Outdated ? plan.warnings : plan.errors;
      notes.push({ controller, subject, message: messageOf(error) });
    });
  }
}

/** Someone waits for a plan, so a list that fails is an error here, and not retried for ever. */
async function untilSynced({ controllers, cache }: Manager, signal: AbortSignal): Promise<void> {
  const { clock } = cache.requester.connection.instruments;
  const synced = Promise.all(controllers.map((controller) => controller.cache.settled())).then(
    () => true,
  );
  while (
    !(await Promise.race([synced, clock.sleep(SYNC_CHECK_MS, signal).catch(() => undefined)]))
  ) {
    signal.throwIfAborted();
    const failing = controllers
      .flatMap((controller) => controller.cache.requiredWatches)
      .find(({ lastError, isUnserved }) => lastError && !isUnserved);
    if (failing)
      throw new Error(`cannot list ${resourceName(failing.kind)}: ${failing.lastError ?? ''}`);
  }
}
