import { getOrCreate } from '@outtree/controller-framework';
import type { Taint, Toleration } from '@outtree/controller-framework/kinds';
import { remembering } from '../views/remembering.js';

export function tolerates(
  { key, operator, value = '', effect }: Toleration,
  taint: Taint,
): boolean {
  return (
    (!effect || effect === taint.effect) &&
    (!key || key === taint.key) &&
    (operator === 'Exists' || value === (taint.value ?? ''))
  );
}

/** Finds the first toleration that `tolerates` a taint, in a time that their number does not move. */
export function firstTolerating(
  tolerations: readonly Toleration[] | undefined,
  taint: Taint,
): Toleration | undefined {
  if (!tolerations) return undefined;
  const positions = positionsIn(tolerations);
  let first = tolerations.length;
  for (const effect of ['', taint.effect])
    for (const key of ['', taint.key])
      for (const value of [ANY_VALUE, taint.value ?? ''])
        first = Math.min(first, positions.get(`${effect} ${key} ${value}`) ?? first);
  return tolerations[first];
}

/** No taint can have it. */
const ANY_VALUE = '*';

const positionsIn = remembering((tolerations: readonly Toleration[]) => {
  const positions = new Map<string, number>();
  for (const [position, { effect = '', key = '', operator, value = '' }] of tolerations.entries())
    getOrCreate(
      positions,
      `${effect} ${key} ${operator === 'Exists' ? ANY_VALUE : value}`,
      () => position,
    );
  return positions;
});
