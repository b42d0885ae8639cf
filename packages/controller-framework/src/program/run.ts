import { setMaxListeners } from 'node:events';
import { Settings } from '../flags/settings.js';
import { stopSignal } from '../signals.js';
import { type Clock, systemClock } from '../support/clock.js';
import { messageOf, UsageError } from '../support/errors.js';
import { Logger } from '../support/logger.js';
import { Metrics } from '../support/metrics.js';
import { didYouMean } from '../support/suggest.js';
import { tuneV8 } from '../support/v8-tuning.js';
import type { Command } from './command.js';
import { examine } from './doctor/examine.js';
import { explainIn } from './explain-session.js';
import { commandHelp, programHelp } from './help.js';
import { reasonToSkip } from '../manager/selection.js';
import { generalFlags, ProgramFlags } from './program-flags.js';
import type { Outline, Program } from './program.js';
import { checkGates } from './releases/behaviour.js';
import { releaseFlags } from './releases/release.js';
import { type Hooks, runManager } from './run-manager.js';
import { Session } from './session.js';

/** What `runProgram` uses in place of the process's arguments, signals and output. */
export interface RunOptions extends Hooks {
  readonly args: readonly string[];
  /** Stops the program gracefully. */
  readonly signal: AbortSignal;
  readonly stdout: (text: string) => void;
  readonly stderr: (text: string) => void;
  /** The time that controllers see. Requests and the Lease always keep to the real one. */
  readonly clock?: Clock;
  /** Is told of the error that ends the program, before that is printed on one line. */
  readonly onFailure?: (error: unknown) => void;
}

/** Runs a program in this process, and resolves to its exit code. It never rejects. */
export async function runProgram<Shared>(
  program: Program<Shared>,
  options: RunOptions,
): Promise<number> {
  const signal = AbortSignal.any([options.signal]);
  setMaxListeners(0, signal);
  try {
    return await dispatch(program, { ...options, signal });
  } catch (error) {
    options.onFailure?.(error);
    options.stderr(`${program.name}: ${messageOf(error).replace(/\s*\p{Cc}+\s*/gu, ' ')}\n`);
    return 1;
  }
}

/**
 * Runs a program as this process, with its arguments and signals, and then exits. Under lasting
 * load it takes about 30 MiB more to save CPU, unless it `sparesMemory`.
 */
export async function main<Shared>(
  program: Program<Shared>,
  { sparesMemory = false }: { readonly sparesMemory?: boolean } = {},
): Promise<never> {
  tuneV8(sparesMemory);
  // A reader such as `head` may close its end first.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const code = await runProgram(program, {
    args: process.argv.slice(2),
    signal: stopSignal(),
    stdout: (text) => process.stdout.write(text),
    stderr: (text) => process.stderr.write(text),
    onInquiry: (answer) => process.on('SIGQUIT', answer),
    onEndlessStall: () => process.exit(1),
  });
  for (const stream of [process.stdout, process.stderr])
    await new Promise((flushed) => stream.write('', flushed));
  process.exit(code);
}

async function dispatch<Shared>(program: Program<Shared>, options: RunOptions): Promise<number> {
  const { command, settings, flags } = parseCommandLine(program, options.args);
  const general = settings.of(generalFlags);
  if (general.help || general.version) {
    const help = command ? commandHelp(program, command) : programHelp(program, flags);
    options.stdout(general.help ? help : `${program.name} v${program.version}\n`);
    return 0;
  }
  const [operand] = settings.operands;
  if (operand !== undefined && !command?.operands)
    throw unexpected(operand, settings.operands, program);

  // A command's report is its output, so it logs only warnings and errors unless asked for more.
  const verbosity = command && !settings.isGiven('v') ? -1 : general.v;
  const log = new Logger({
    program: program.name,
    format: general['logging-format'],
    verbosity,
    clock: systemClock,
    write: options.stderr,
  });
  for (const [name, { noEffect }] of Object.entries(flags.all)) {
    if (noEffect !== undefined && settings.isGiven(name))
      log.warn('Flag has no effect', { flag: `--${name}`, reason: noEffect });
  }
  const instruments = { clock: systemClock, log, metrics: new Metrics() };
  const controllerClock = options.clock ?? systemClock;
  const session = new Session({
    program,
    flags,
    settings,
    instruments,
    controllerClock,
    signal: options.signal,
    onMissingRight: options.onMissingRight,
  });
  try {
    if (command) return await runCommand(command, session, options.stdout);
    await runManager(session, options);
    return 0;
  } finally {
    session.close();
  }
}

function parseCommandLine<Shared>(
  program: Program<Shared>,
  args: readonly string[],
): { command?: Command<Shared>; settings: Settings; flags: ProgramFlags } {
  const command = program.commands?.find(({ name }) =>
    name.split(' ').every((word, position) => args[position] === word),
  );
  const [first = '-'] = args;
  if (!command && !first.startsWith('-') && !args.includes('--help'))
    throw unexpected(first, args, program, true);
  const flags = new ProgramFlags(program, command);
  const settings = new Settings(args.slice(command?.name.split(' ').length), flags.all);
  settings.imply(program.impliedFlags?.((some) => settings.of(some)) ?? {});
  if (flags.releases) {
    const { given } = settings.of(flags.selection)['feature-gates'];
    checkGates(flags.releases, settings.of(releaseFlags)['emulated-version'], given);
  }
  return { command, flags, settings };
}

function unexpected(
  word: string,
  words: readonly string[],
  { name, commands = [] }: Outline,
  isFirst = false,
): UsageError {
  const names = commands.map((command) => command.name);
  const related = names.filter((known) => known.split(' ')[0] === word);
  const guess = didYouMean(word, names) || didYouMean(words.slice(0, 2).join(' '), names);
  const listing = names.length > 0 ? `; the commands are ${names.join(', ')}` : '';
  const boolean = isFirst || guess ? '' : '; a boolean takes its value as --flag=value';
  const hint =
    related.length > 0
      ? `; put the command first: ${name} ${related.join(' | ')}`
      : boolean + listing + guess;
  return new UsageError(`unexpected argument ${JSON.stringify(word)}${hint}`);
}

function runCommand<Shared>(
  command: Command<Shared>,
  session: Session<Shared>,
  print: (text: string) => void,
): Promise<number> {
  const { settings, instruments, controllerClock: clock, signal } = session.parts;
  const { operator } = session.parts.program;
  return command.run({
    ...instruments,
    clock,
    flags: settings.of(command.flags ?? {}),
    operands: settings.operands,
    signal,
    print,
    flagsOf: (flags) => settings.of(flags),
    isSelected(controller) {
      const { controllers } = settings.of(session.parts.flags.selection);
      return reasonToSkip(controller, controllers, session.gatesUnasked) === undefined;
    },
    async connect() {
      const purpose = command.name.replaceAll(' ', '-');
      return session.client(await session.requester(purpose), purpose, signal);
    },
    examine: () => examine(session),
    prepare: () => session.shared(),
    plan: () => session.plan(),
    explain: (question) => explainIn(session, question),
    manifests: operator && (() => operator.manifests(session)),
  });
}
