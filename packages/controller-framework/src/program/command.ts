import type { Client } from '../client/client.js';
import type { Answer, Question } from '../explain/answer.js';
import { flag, type FlagSet, type ValuesOf } from '../flags/flag.js';
import type { Instruments } from '../support/instruments.js';
import type { Examination } from './doctor/examination.js';
import { formatPlan, planExitCode } from './plan-report.js';
import type { Controller } from '../manager/controller.js';
import type { Plan } from '../manager/plan.js';

/** What a subcommand gets. Nothing is read or connected until it asks. */
export interface Invocation<F extends FlagSet, Shared> extends Instruments {
  readonly flags: ValuesOf<F>;
  readonly operands: readonly string[];
  /** Aborts on SIGINT or SIGTERM. */
  readonly signal: AbortSignal;
  /** Writes to standard output. */
  readonly print: (text: string) => void;
  /** The values of any of the program's or its controllers' flags. */
  readonly flagsOf: <Other extends FlagSet>(flags: Other) => ValuesOf<Other>;
  /** Whether `--controllers` and the feature gates let this controller run. */
  readonly isSelected: (controller: Controller<never>) => boolean;
  /** A client with the kubeconfig's own identity. */
  readonly connect: () => Promise<Client>;
  /** Checks the release, the APIs, the rights and the certificates that the manager would meet. */
  readonly examine?: () => Promise<Examination>;
  /** What the program's `prepare` makes. */
  readonly prepare: () => Promise<Shared>;
  /** Runs each enabled controller once, recording its writes in place of sending them. */
  readonly plan: () => Promise<Plan>;
  /** Answers a question of `explainCommand`, and stores nothing. */
  readonly explain?: (question: Question) => Promise<Answer>;
  /** The objects that install an operator, for its command `manifests`. */
  readonly manifests?: () => Promise<object[]>;
}

export interface CommandDefinition<F extends FlagSet, Shared> {
  /** One or more words, such as `migrate check`. */
  readonly name: string;
  readonly summary: string;
  /** How the help shows its operands. Without this, it takes none. */
  readonly operands?: string;
  /** It takes all of the program's flags too, so that one command line serves both. */
  readonly flags?: F;
  /** It can change something, so it names its cluster on standard error before any request. */
  readonly makesChanges?: boolean;
  /** Resolves to the exit code. An error is printed on one line, and the code is 1. */
  run(invocation: Invocation<F, Shared>): Promise<number>;
}

/** A subcommand of a program. Make one with `defineCommand`. */
export type Command<Shared = unknown> = CommandDefinition<FlagSet, Shared>;

/** Declares a subcommand, for the `commands` of a program. */
export function defineCommand<F extends FlagSet, Shared = unknown>(
  command: CommandDefinition<F, Shared>,
): Command<Shared> {
  return command;
}

/** `--output` and `-o`, for a command that prints text or JSON. */
export const outputFlags = {
  output: { ...flag.choice('text', ['text', 'json'], 'The format of the report.'), short: 'o' },
};

/** The command `plan`. It lists only the first writes, and not what would follow from them. */
export const planCommand: Command = defineCommand({
  name: 'plan',
  summary:
    'Print the writes that the controllers would make, and make none. Exits 0 for none, 2 for some and 1 for an error.',
  flags: outputFlags,
  async run({ flags, plan, print }) {
    const result = await plan();
    print(formatPlan(result, flags.output));
    return planExitCode(result);
  },
});
