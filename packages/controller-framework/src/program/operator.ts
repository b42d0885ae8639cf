import type { FlagSet } from '../flags/flag.js';
import { planCommand } from './command.js';
import { explainCommand } from './explain-command.js';
import type { Program, ProgramDefinition } from './program.js';

type Optional = 'version' | 'summary';
type ForComponents = 'component' | 'securePort' | 'gates' | 'isOperator';

export interface OperatorDefinition<F extends FlagSet, Shared>
  extends
    Omit<ProgramDefinition<F, Shared>, Optional | ForComponents>,
    Partial<Pick<ProgramDefinition<F, Shared>, Optional>> {}

/**
 * Declares an operator, for `main` or `runControllers`. It finds its cluster as kubectl does, or
 * else as a pod does, and holds a Lease of its name in its own namespace. It has probes and
 * metrics over plain HTTP, can be limited to some namespaces, and comes with `plan`, `explain` and
 * `--shadow`. A command of its own with one of those names takes that one's place.
 */
export function defineOperator<F extends FlagSet, Shared = unknown>(
  operator: OperatorDefinition<F, Shared>,
): Program<Shared> {
  const {
    name,
    version = '0.0.0',
    summary = `Runs the operator ${name}.`,
    commands = [],
  } = operator;
  if (!/^[a-z\d]([a-z\d-]{0,50}[a-z\d])?$/.test(name))
    throw new TypeError(
      `an operator's name is at most 52 lower-case letters, digits and hyphens, and ${JSON.stringify(name)} is not`,
    );
  const builtIn = [planCommand, explainCommand].filter(
    (each) => !commands.some((own) => own.name === each.name),
  );
  return { ...operator, version, summary, commands: [...builtIn, ...commands], isOperator: true };
}
