import type { Context, Premise } from '@outtree/controller-framework';

/** The same context, in which each change first needs the premise to hold. */
export function provided(premise: Premise | undefined, context: Context): Context {
  return { ...context, client: context.client.provided(premise) };
}
