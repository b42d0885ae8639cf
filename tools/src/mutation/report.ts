import { shown } from './choose.js';
import type { Mutant } from './mutants.js';
import type { Coverage } from './trials.js';

const PASS_PERCENT = 85;
const EXCERPT_LENGTH = 70;

export interface Results {
  readonly files: readonly string[];
  readonly critical: ReadonlySet<string>;
  readonly mutants: readonly Mutant[];
  readonly caught: ReadonlySet<string>;
  readonly coverage: Readonly<Record<string, Coverage>>;
}

function survivorsOf({ mutants, caught }: Results): Mutant[] {
  return mutants.filter(({ id, exemption }) => !exemption && !caught.has(id));
}

/** Why the run fails. It is empty if the run passes. */
export function failures(results: Results): string[] {
  const survivors = survivorsOf(results);
  const counted = results.caught.size + survivors.length;
  const critical = survivors.filter(({ file }) => results.critical.has(file)).length;
  return [
    results.caught.size * 100 < counted * PASS_PERCENT &&
      `The tests caught fewer than ${PASS_PERCENT}% of the mutants.`,
    critical > 0 && `Mutants that survived in critical modules, marked "!": ${critical}.`,
  ].filter((failure) => failure !== false);
}

export function report(results: Results): string {
  const { files, critical, mutants } = results;
  const named = (file: string): string => `${critical.has(file) ? '!' : ' '} ${shown(file)}`;
  const exempt = (why: Mutant['exemption']): number =>
    mutants.filter(({ exemption }) => exemption === why).length;
  return [
    ...survivorsOf(results).map(
      ({ file, line, mutator, original, replacement }) =>
        `${named(file)}:${line} ${mutator}: ${excerpt(original)} → ${excerpt(replacement)}`,
    ),
    '',
    columns(['Mutants', 'Survived', 'Caught', 'Lines', 'Branches']),
    ...files.map((file) => `${figures(results, [file])} ${named(file)}`),
    `${figures(results, files)}   All`,
    '',
    `Not counted: ${exempt('equivalent')} marked as equivalent, and ${exempt('wording')} in the wording of messages.`,
  ].join('\n');
}

function figures(results: Results, files: readonly string[]): string {
  const counted = results.mutants.filter((each) => !each.exemption && files.includes(each.file));
  const caught = counted.filter(({ id }) => results.caught.has(id)).length;
  const covered = (unit: keyof Coverage): string => {
    const sum = (key: 'covered' | 'total'): number =>
      files.reduce((total, file) => total + (results.coverage[file]?.[unit][key] ?? 0), 0);
    return percent(sum('covered'), sum('total'));
  };
  return columns([
    counted.length,
    counted.length - caught,
    percent(caught, counted.length),
    covered('lines'),
    covered('branches'),
  ]);
}

/** Rounded down, so that a score which fails never reads as one which passes. */
function percent(part: number, whole: number): string {
  return whole === 0 ? '-' : `${(Math.floor((part * 1000) / whole) / 10).toFixed(1)}%`;
}

function columns(cells: readonly (string | number)[]): string {
  return cells.map((cell) => String(cell).padStart(9)).join('');
}

function excerpt(code: string): string {
  const line = code.replaceAll(/\s+/g, ' ');
  return line.length > EXCERPT_LENGTH ? `${line.slice(0, EXCERPT_LENGTH)}…` : line;
}
