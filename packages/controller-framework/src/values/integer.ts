/** Reads a decimal int64 as Go does: a sign and leading zeros are fine, and nothing else is. */
export function parseInt64(text = ''): bigint | undefined {
  if (!/^[+-]?0*\d{1,19}$/.test(text)) return undefined;
  const value = BigInt(text);
  return BigInt.asIntN(64, value) === value ? value : undefined;
}
