import { timestamp } from './time.js';

interface ConditionLike {
  readonly type: string;
  readonly status: string;
  readonly lastTransitionTime?: string;
}

/** The first condition of this type. */
export function findCondition<C extends ConditionLike>(
  conditions: readonly C[] | undefined,
  type: string,
): C | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** False also if the condition is absent or `Unknown`. It does not look at `observedGeneration`. */
export function isConditionTrue(
  conditions: readonly ConditionLike[] | undefined,
  type: string,
): boolean {
  return findCondition(conditions, type)?.status === 'True';
}

/** The list with this condition in its place. `lastTransitionTime` moves only if the status does. */
export function withCondition<C extends ConditionLike>(
  conditions: readonly C[] | undefined,
  wanted: Omit<NoInfer<C>, 'lastTransitionTime'> & ConditionLike,
  now: number,
): C[] {
  const current = findCondition(conditions, wanted.type);
  const since = current?.status === wanted.status ? current.lastTransitionTime : undefined;
  const next = { ...wanted, lastTransitionTime: since ?? timestamp(now) } as C;
  if (!conditions || !current) return [...(conditions ?? []), next];
  return conditions.map((condition) => (condition === current ? next : condition));
}

/** A copy of the list without the conditions of this type. */
export function withoutCondition<C extends ConditionLike>(
  conditions: readonly C[] | undefined,
  type: string,
): C[] {
  return conditions?.filter((condition) => condition.type !== type) ?? [];
}
