import { stringifyJson } from '../values/stringify.js';

/** A command's report, as JSON or as lines in which users' text cannot drive the terminal. */
export function formatReport(
  format: 'text' | 'json',
  data: object,
  lines: readonly string[],
): string {
  return `${format === 'json' ? stringifyJson(data, 2) : lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n')}\n`;
}
