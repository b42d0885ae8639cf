const UNIT_MS = { ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
// Escaped, or V8 would hold the whole bundle's source in two bytes a character.
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|\u00b5s|\u03bcs|ms|s|m|h)/gy;
const LONGEST_MS = 2 ** 63 / 1e6;

/**
 * Reads a Go duration such as `1m30s`, in milliseconds. It throws for any other text, such as `1d`.
 */
export function parseDuration(text: string): number {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0;
  let total = 0;
  let length = 0;
  for (const [term, amount, unit] of unsigned.matchAll(TERM)) {
    total += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
    length += term.length;
  }
  if (length === 0 || length < unsigned.length) {
    throw new SyntaxError(`${JSON.stringify(text)} is not a duration such as 500ms, 1m30s or 2h`);
  }
  if (total > LONGEST_MS) throw new RangeError(`${JSON.stringify(text)} is longer than 292 years`);
  const rounded = Number(total.toFixed(6));
  return text.startsWith('-') && rounded > 0 ? -rounded : rounded;
}

/** Writes milliseconds as Go writes a duration: `1h0m0s`, `1m30s`, `500ms`. */
export function formatDuration(ms: number): string {
  if (ms < 0) return `-${formatDuration(-ms)}`;
  if (ms > 0 && ms < 1000) return `${ms}ms`;
  const hours = Math.floor(ms / UNIT_MS.h);
  const minutes = Math.floor((ms % UNIT_MS.h) / UNIT_MS.m);
  const seconds = `${(ms % UNIT_MS.m) / UNIT_MS.s}s`;
  if (hours > 0) return `${hours}h${minutes}m${seconds}`;
  return minutes > 0 ? `${minutes}m${seconds}` : seconds;
}
