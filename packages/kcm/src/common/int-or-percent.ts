/** Resolves a number, or a percentage such as `25%` of the total. */
export function resolveCount(
  value: number | string | undefined,
  total: number,
  round: (exact: number) => number,
): number {
  return typeof value === 'string' ? round((Number.parseInt(value) * total) / 100) : (value ?? 0);
}
