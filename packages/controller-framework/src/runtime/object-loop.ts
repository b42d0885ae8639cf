import type { Store } from '../cache/store.js';
import { isDeleting, type KubeObject } from '../values/object.js';
import { Children, type Declaration, type HasChildren } from './children.js';
import type { Context } from './context.js';
import { cleaningUp, type Finalizer, savingFinalizers } from './finalizing.js';
import type { LoopSettings, Reconciler, Surroundings } from './loop.js';
import { type Summarize, withStatus } from './managed-status.js';

/** What a builder has been told to do for each object. */
export interface Duties<T> {
  finalizers: readonly Finalizer<T>[];
  declarations: readonly Declaration<T>[];
  /** Absent unless the status is managed. */
  summaries?: readonly Summarize<T, Context>[];
}

/** Puts the duties around the author's function: finalizers, then the status, then children. */
export function objectLoop<T extends KubeObject>(
  store: Store<T>,
  { finalizers, declarations, summaries }: Duties<T>,
  surroundings: Surroundings,
  body: Reconciler<T>,
  ifAbsent?: Reconciler<string>,
): Pick<LoopSettings, 'reconcile' | 'triggers'> {
  const children =
    declarations.length > 0 ? new Children(store, declarations, surroundings) : undefined;
  const around = (inner: Reconciler<T>): Reconciler<T> => {
    const guarded = cleaningUp(store.kind, finalizers, inner);
    return savingFinalizers(
      store.kind,
      finalizers,
      summaries ? withStatus(store.kind, summaries, guarded) : guarded,
    );
  };
  const plain = around(body);
  const present: Reconciler<T> = !children
    ? plain
    : (object, context) => {
        const applied = new Map<string, KubeObject | undefined>();
        return around(async (owner, inner) => {
          if (!isDeleting(owner)) await children.converge(owner, inner, applied);
          return body(owner, inner);
        })(object, { ...context, children: children.viewOf(object, applied) } as Context &
          HasChildren);
      };
  return {
    triggers: children?.triggers ?? [],
    reconcile(key, context) {
      const object = store.get(key);
      if (object) return present(object, context);
      if (!children) return ifAbsent?.(key, context);
      return children.abandon(key, context).then(() => ifAbsent?.(key, context));
    },
  };
}
