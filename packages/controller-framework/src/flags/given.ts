/** What was given for one flag, before it is parsed. */
export interface Given {
  readonly texts: readonly string[];
  /** Makes the error for a bad value, naming where it came from. */
  readonly blame: (problem: string) => Error;
}

/** Go's flags treat `_` as `-`. Ours also ignore letter case. */
export function normalizeName(name: string): string {
  return name.replaceAll('_', '-').toLowerCase();
}
