const DECIMAL = /^\d+$/;

/**
 * Whether one resource version of a kind is at least as new as another. Those of an aggregated
 * API need not be numbers. They cannot be compared, and count as new enough.
 */
export function isAtLeast(version: string, wanted: string): boolean {
  if (!DECIMAL.test(version) || !DECIMAL.test(wanted)) return true;
  return version.length === wanted.length ? version >= wanted : version.length > wanted.length;
}
