import type { RemovalLimits } from '../changes/removal-limit.js';
import { type Flag, flag, type FlagSet } from '../flags/flag.js';
import { mergeFlags } from '../flags/settings.js';
import type { Command } from './command.js';
import { type ElectionFlags, electionFlags } from '../election/election-flags.js';
import { type FeatureGates, featureGatesFlag } from '../manager/gates.js';
import { migrationFlags } from '../election/leader-migration.js';
import { operatorFlags, probeFlags } from './operator-flags.js';
import type { Outline } from './program.js';
import { gatesOfAnyRelease } from './releases/kubernetes-gates.js';
import { releaseFlags } from './releases/release.js';
import { removalLimitsFlag } from './removal-limits-flag.js';
import { type ReleaseTable, releaseTableOf } from '../manager/release-table.js';
import { controllersFlag } from '../manager/selection.js';
import { type ServingFlags, servingFlags } from '../serving/flags.js';

export const generalFlags = {
  config: flag.string(
    '',
    'A YAML file of flags, keyed by flag name. The command line wins over it.',
  ),
  help: { ...flag.boolean(false, 'Print this help.'), short: 'h' },
  // Upstream also takes `raw`, and a version to report in place of its own.
  version: {
    ...flag.boolean(false, 'Print the version.'),
    parse: (texts: readonly string[]) => !/^(false$|v\d)/.test(texts.at(-1) ?? ''),
  },
  v: {
    ...flag.integer(
      0,
      'How much to log: 2 shows each change, 4 each reconcile, and 6 each request.',
      { min: 0 },
    ),
    short: 'v',
  },
  'logging-format': flag.choice(
    'text',
    ['text', 'json'],
    'The format of the log, on standard error.',
  ),
};

export const connectionFlags = {
  kubeconfig: flag.string(
    '',
    "The kubeconfig file. Without it, the pod's ServiceAccount is used. A command first tries KUBECONFIG, or else ~/.kube/config.",
  ),
  master: flag.string('', "The API server's URL, in place of the kubeconfig's."),
  'kube-api-qps': flag.number(
    20,
    'Requests a second, for each controller. Below zero there is no limit.',
  ),
  'kube-api-burst': flag.integer(
    30,
    'How many requests each controller may send at once above that rate.',
    { min: 0 },
  ),
  'use-service-account-credentials': flag.boolean(
    false,
    'Have each controller write as its own ServiceAccount in kube-system.',
  ),
};

/** The manager itself has no such flag, as upstream's has none. */
export const contextFlags = {
  context: flag.string('', "The kubeconfig's context to use, in place of its current one."),
};

export const shadowFlags = {
  shadow: flag.boolean(
    false,
    'Run beside the live manager, take no Lease and write nothing. /debug/shadow shows where this one would act otherwise.',
  ),
  'shadow-patience': flag.duration(
    '1m0s',
    'How long the live manager has to make a change that a shadow wants, before that is a disagreement.',
    { min: 100 },
  ),
};

/** A program that has a flag of such a name keeps its own meaning for it. */
function isTaken(name: string, ...owners: readonly { readonly flags?: FlagSet }[]): boolean {
  return owners.some(({ flags }) => flags?.[name]);
}

/** An operator has none of these, and behaves as with their defaults. */
const FOR_COMPONENTS = [
  'feature-gates',
  'master',
  'use-service-account-credentials',
  'leader-elect-resource-lock',
  ...Object.keys(migrationFlags),
];

const operatorConnectionFlags = {
  ...connectionFlags,
  kubeconfig: flag.string(
    '',
    "The kubeconfig file. Without it KUBECONFIG is used, or else ~/.kube/config, or else the pod's ServiceAccount.",
  ),
  ...contextFlags,
};

export interface FlagSection {
  readonly title: string;
  readonly flags: FlagSet;
}

/** Its own, and `--context` unless the program gives that name another meaning. */
export function flagsOfCommand(program: Outline, command: Command<never>): FlagSet {
  const hasOwn = isTaken('context', program, command, ...program.controllers);
  return { ...command.flags, ...(!hasOwn && contextFlags) };
}

/** Every flag of one program, in the sections of its help. */
export class ProgramFlags {
  readonly selection: {
    readonly controllers: Flag<readonly string[]>;
    readonly 'feature-gates': Flag<FeatureGates>;
    readonly 'removal-limits': Flag<RemovalLimits>;
  };
  readonly election: ElectionFlags;
  readonly serving: ServingFlags;
  readonly canShadow: boolean;
  readonly sections: readonly FlagSection[];
  readonly all: FlagSet;
  /** Absent for the manager itself. */
  readonly command: Command<never> | undefined;
  /** Absent for a program that follows no release. */
  readonly releases: ReleaseTable | undefined;

  constructor(program: Outline, command?: Command<never>) {
    this.command = command;
    this.releases = releaseTableOf(program.controllers);
    this.selection = {
      controllers: controllersFlag(program.controllers),
      'feature-gates': featureGatesFlag({
        ...program.gates,
        ...(this.releases && gatesOfAnyRelease),
      }),
      'removal-limits': removalLimitsFlag(program.controllers),
    };
    const isOperator = program.operator !== undefined;
    const election = electionFlags(program.component ?? program.name);
    const ownNamespace = flag.string(
      '',
      "The namespace of the Lease. It is the pod's own, or else the context's, unless given.",
    );
    this.election = isOperator
      ? { ...election, 'leader-elect-resource-namespace': ownNamespace }
      : election;
    this.serving = servingFlags(program.securePort ?? 0);
    const owners = [program, command ?? {}, ...program.controllers];
    this.canShadow = !Object.keys(shadowFlags).some((name) => isTaken(name, ...owners));
    this.sections = [
      {
        title: `Flags of ${command?.name ?? ''}`,
        flags: command ? flagsOfCommand(program, command) : {},
      },
      {
        title: 'General',
        flags: mergeFlags([
          generalFlags,
          this.selection,
          { ...program.flags, ...(this.releases && releaseFlags) },
        ]),
      },
      { title: 'Operator', flags: isOperator ? operatorFlags : {} },
      { title: 'Webhooks', flags: program.operator?.webhookFlags ?? {} },
      { title: 'API server', flags: isOperator ? operatorConnectionFlags : connectionFlags },
      { title: 'Leader election', flags: { ...this.election, ...migrationFlags } },
      { title: 'Shadow mode', flags: this.canShadow ? shadowFlags : {} },
      { title: 'Health and metrics', flags: isOperator ? probeFlags : this.serving },
      ...program.controllers.map(({ name, flags = {} }) => ({ title: name, flags })),
    ]
      .map((section) => (isOperator ? withoutComponentFlags(section, owners) : section))
      .filter(({ flags }) => Object.keys(flags).length > 0);
    this.all = mergeFlags(this.sections.map(({ flags }) => flags));
  }
}

function withoutComponentFlags(
  { title, flags }: FlagSection,
  owners: Parameters<typeof isTaken>[1][],
): FlagSection {
  const isOwn = (name: string): boolean =>
    owners.some((owner) => owner.flags?.[name] === flags[name]);
  return {
    title,
    flags: Object.fromEntries(
      Object.entries(flags).filter(([name]) => !FOR_COMPONENTS.includes(name) || isOwn(name)),
    ),
  };
}
