import { parseArgs } from 'node:util';
import { messageOf, UsageError } from '../support/errors.js';
import { didYouMean } from '../support/suggest.js';
import { lookup } from '../values/maps.js';
import { scaffold } from './new/command.js';
import type { Subcommand, Terminal } from './subcommand.js';
import { types } from './types/command.js';

const SUBCOMMANDS: Readonly<Record<string, Subcommand>> = { new: scaffold, types };

const HELP = Object.entries(SUBCOMMANDS)
  .map(([name, { usage, summary }]) => `outtree ${name} ${usage}\n    ${summary}\n`)
  .join('\n');

/** Runs the command `outtree`, and resolves to its exit code. It never rejects. */
export async function runOuttree(args: string[], terminal: Terminal): Promise<number> {
  try {
    const options = { help: { type: 'boolean', short: 'h' } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [name, ...operands] = positionals;
    if (values.help || name === 'help') terminal.stdout(HELP);
    else await subcommandOf(name).run(operands, terminal);
    return 0;
  } catch (error) {
    terminal.stderr(`outtree: ${messageOf(error).replace(/\p{Cc}+/gu, ' ')}\n`);
    return 1;
  }
}

function subcommandOf(name: string | undefined): Subcommand {
  const names = Object.keys(SUBCOMMANDS);
  if (name === undefined) throw new UsageError(`name a command: ${names.join(', ')}. See --help`);
  const subcommand = lookup(SUBCOMMANDS, name);
  if (subcommand) return subcommand;
  throw new UsageError(`unknown command ${JSON.stringify(name)}${didYouMean(name, names)}`);
}
