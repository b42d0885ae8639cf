import { Parser } from 'yargs/helpers';
import { UsageError } from '../support/errors.js';
import { didYouMean } from '../support/suggest.js';
import { lookup } from '../values/maps.js';
import type { FlagSet } from './flag.js';
import { type Given, normalizeName } from './given.js';

interface Arguments {
  readonly given: ReadonlyMap<string, Given>;
  readonly operands: readonly string[];
}

/** Splits a command line as Go's pflag does: only `--flag=value` gives a boolean a value. */
export function readArguments(args: readonly string[], flags: FlagSet): Arguments {
  const names = Object.keys(flags);
  const { _: operands, ...values } = Parser(inLongForm(args, flags), {
    string: [...names, '_'],
    narg: Object.fromEntries(names.map((name) => [name, 1])),
    configuration: {
      'boolean-negation': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'nargs-eats-options': true,
      'parse-positional-numbers': false,
    },
  });
  const given = Object.entries(values as Record<string, string | string[]>).map(
    ([name, texts]): [string, Given] => [
      name,
      { texts: [texts].flat(), blame: (problem) => new UsageError(`--${name}: ${problem}`) },
    ],
  );
  return { given: new Map(given), operands: operands.map(String) };
}

/** Rewrites each flag as `--name value`, the one form that yargs reads as Go would. */
function inLongForm(args: readonly string[], flags: FlagSet): string[] {
  const remaining = [...args];
  const rewritten: string[] = [];
  const operands: string[] = [];
  for (let word = remaining.shift(); word !== undefined; word = remaining.shift()) {
    if (word === '--') operands.push(...remaining.splice(0));
    else if (!/^-./.test(word)) operands.push(word);
    else {
      const { name, attached } = identify(word, flags);
      const value = attached ?? (flags[name]?.type === 'boolean' ? 'true' : remaining.shift());
      if (value === undefined) throw new UsageError(`--${name} needs a value`);
      rewritten.push(`--${name}`, value);
    }
  }
  return [...rewritten, '--', ...operands];
}

function identify(word: string, flags: FlagSet): { name: string; attached: string | undefined } {
  const [, long, short, attached] = /^(?:--([^=]*)|-(.))(?:=?(.*))$/s.exec(word) ?? [];
  const name =
    long === undefined
      ? Object.keys(flags).find((known) => flags[known]?.short === short)
      : normalizeName(long);
  const typed = word.split('=')[0] ?? '';
  // `-vmodule=x` is a long flag with one dash, and not `-v` with a strange value.
  const lostDash = long === undefined && typed.length > 2 && lookup(flags, typed.slice(1));
  if (name !== undefined && lookup(flags, name) && !lostDash) {
    return { name, attached: attached || word.endsWith('=') ? attached : undefined };
  }
  throw new UsageError(
    `unknown flag ${JSON.stringify(typed)}${didYouMean(typed.replace(/^-+/, ''), Object.keys(flags), '--')}`,
  );
}
