import type { Kind } from '../kinds/kind.js';
import { hasFinalizer, isDeleting, type KubeObject } from '../values/object.js';
import type { Context } from './context.js';
import { addFinalizer, removeFinalizer } from './finalizers.js';
import type { Reconciler } from './loop.js';
import { asOutcome } from './outcome.js';

export interface Finalizer<T> {
  readonly name: string;
  readonly cleanUp: (object: T, context: Context) => unknown;
}

/** Saves the finalizers before the reconcile can make anything. */
export function savingFinalizers<T extends KubeObject>(
  kind: Kind,
  finalizers: readonly Finalizer<T>[],
  reconcile: Reconciler<T>,
): Reconciler<T> {
  if (finalizers.length === 0) return reconcile;
  return async (cached, context) => {
    let object = cached;
    for (const { name } of isDeleting(object) ? [] : finalizers)
      object = await addFinalizer(context.client, kind, object, name);
    return reconcile(object, context);
  };
}

/** In a deletion, runs the clean-ups in place of the reconcile, the last first. */
export function cleaningUp<T extends KubeObject>(
  kind: Kind,
  finalizers: readonly Finalizer<T>[],
  reconcile: Reconciler<T>,
): Reconciler<T> {
  if (finalizers.length === 0) return reconcile;
  return async (object, context) => {
    if (!isDeleting(object)) return reconcile(object, context);
    const due = finalizers.filter(({ name }) => hasFinalizer(object, name)).reverse();
    const client = context.client.because('Finalizing', object);
    for (const { cleanUp } of due) {
      const outcome = asOutcome(await cleanUp(object, { ...context, client }));
      if (outcome) return outcome;
    }
    // One write, since a second would conflict with the first.
    return removeFinalizer(
      context.client,
      kind,
      object,
      due.map(({ name }) => name),
    );
  };
}
