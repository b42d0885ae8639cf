import type { Reader } from '../client/reader.js';
import type { FlagSet, ValuesOf } from '../flags/flag.js';
import type { Instruments } from '../support/instruments.js';
import type { StringMap } from '../values/maps.js';
import type { Command } from './command.js';
import type { OperatorParts } from './operator-parts.js';
import type { Controller } from '../manager/controller.js';
import type { Explainer } from '../manager/explainer.js';
import type { GateTable } from '../manager/gates.js';

/** What a program's `prepare` gets. It runs before any controller is set up. */
export interface Preparation<F extends FlagSet, Shared> extends Instruments {
  readonly flags: ValuesOf<F>;
  /** Aborts when the program is told to stop. */
  readonly signal: AbortSignal;
  /** Reads the cluster. It is there only for a command that changes nothing. */
  readonly connect?: () => Promise<Reader>;
  /** Adds a controller that `--controllers` does not know, and so cannot turn off. */
  readonly addController: (controller: Controller<Shared>) => void;
  /** Runs when the program ends, after the last reconcile. */
  readonly onExit: (cleanUp: () => void) => void;
}

export interface ProgramDefinition<F extends FlagSet, Shared> {
  /** The name of the binary. */
  readonly name: string;
  readonly version: string;
  readonly summary: string;
  /**
   * What the cluster knows it as: its Lease, its User-Agent, and so the manager of the fields that
   * it writes. It is `name` unless given.
   */
  readonly component?: string;
  /** The default of `--secure-port`. Without one it serves nothing unless asked. */
  readonly securePort?: number;
  readonly controllers: readonly Controller<NoInfer<Shared>>[];
  readonly commands?: readonly Command<NoInfer<Shared>>[];
  /** What `explain` asks about objects that no controller of the program drives. */
  readonly explainers?: readonly Explainer<NoInfer<Shared>>[];
  readonly flags?: F;
  readonly gates?: GateTable;
  /** Set by `defineOperator`. */
  readonly operator?: OperatorParts;
  /** Defaults that follow from other flags, by name and as they would be typed. A given value wins. */
  readonly impliedFlags?: (
    flagsOf: <Other extends FlagSet>(flags: Other) => ValuesOf<Other>,
  ) => StringMap;
  /** Makes what the controllers share, such as a cloud's client. It runs before any `setup`. */
  prepare?(preparation: Preparation<F, NoInfer<Shared>>): Shared | Promise<Shared>;
}

/** A whole command line, which does nothing until `main` or `runProgram` runs it. */
export type Program<Shared = unknown> = ProgramDefinition<FlagSet, Shared>;

/** What the help and the flags follow from. */
export type Outline = Omit<Program<never>, 'prepare'>;

/** Declares a controller manager, for `main` or `runProgram`. */
export function defineProgram<F extends FlagSet, Shared = unknown>(
  program: ProgramDefinition<F, Shared>,
): Program<Shared> {
  return program;
}
