import { getOrCreate } from '@outtree/controller-framework';
import { parseInt64 } from '@outtree/controller-framework/component';
import type { Taint, Toleration } from '@outtree/controller-framework/kinds';
import { remembering } from '../views/remembering.js';

/** An unknown operator tolerates any value, so that no pod is removed on a guess. */
export function tolerates(
  { key, operator, value = '', effect }: Toleration,
  taint: Taint,
): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  if (isEquality(operator)) return value === (taint.value ?? '');
  if (!isComparison(operator)) return true;
  const [limit, level] = [integerIn(value), integerIn(taint.value)];
  if (limit === undefined || level === undefined) return false;
  return operator === 'Gt' ? level > limit : level < limit;
}

export function hasKnownOperator({ operator }: Toleration): boolean {
  return operator === 'Exists' || isEquality(operator) || isComparison(operator);
}

/** Finds the first toleration that `tolerates` a taint. Only comparisons are tried one by one. */
export function firstTolerating(
  tolerations: readonly Toleration[] | undefined,
  taint: Taint,
): Toleration | undefined {
  if (!tolerations) return undefined;
  const candidates = candidatesIn(tolerations);
  let first = tolerations.length;
  for (const effect of ['', taint.effect])
    for (const key of ['', taint.key])
      for (const value of [ANY_VALUE, taint.value ?? '']) {
        const found = candidates
          .get(`${effect} ${key} ${value}`)
          ?.find(({ toleration }) => tolerates(toleration, taint));
        first = Math.min(first, found?.position ?? first);
      }
  return tolerations[first];
}

/** No taint can have it. */
const ANY_VALUE = '*';

const candidatesIn = remembering((tolerations: readonly Toleration[]) => {
  const candidates = new Map<string, { position: number; toleration: Toleration }[]>();
  for (const [position, toleration] of tolerations.entries()) {
    const { effect = '', key = '', operator, value = '' } = toleration;
    const place = `${effect} ${key} ${isEquality(operator) ? value : ANY_VALUE}`;
    getOrCreate(candidates, place, () => []).push({ position, toleration });
  }
  return candidates;
});

function isEquality(operator: string | undefined): boolean {
  return !operator || operator === 'Equal';
}

function isComparison(operator: string | undefined): boolean {
  return operator === 'Gt' || operator === 'Lt';
}

/** Only the shortest spelling of an int64 counts as a number here. */
function integerIn(text: string | undefined): bigint | undefined {
  const value = parseInt64(text);
  return value?.toString() === text ? value : undefined;
}
