import type { Taint, Toleration } from '@outtree/controller-framework/kinds';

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
