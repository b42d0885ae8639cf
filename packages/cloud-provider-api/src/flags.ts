import type { ProviderEnvironment } from './environment.js';

export type FlagValue = string | number | boolean;

/** A command-line flag of a provider. It takes values of the type of its default. */
export interface ProviderFlag<Value extends FlagValue = FlagValue> {
  readonly help: string;
  readonly default: Value;
  /** Says what is wrong with a given value, as in `must be at least 1`. The program then exits. */
  validate?(value: Value): string | undefined;
}

/** By name, without the dashes. Begin each name with the provider's, so that none is the host's. */
export type ProviderFlags = Readonly<Record<string, ProviderFlag>>;

type Widened<Value> = Value extends string ? string : Value extends number ? number : boolean;

export type FlagValuesOf<Flags extends ProviderFlags> = {
  readonly [Name in keyof Flags]: Widened<Flags[Name]['default']>;
};

/** The values of a provider's flags, with their types. One that the host left out has its default. */
export function flagValues<Flags extends ProviderFlags>(
  flags: Flags,
  environment: Pick<ProviderEnvironment, 'flags'>,
): FlagValuesOf<Flags> {
  return Object.fromEntries(
    Object.entries(flags).map(([name, flag]) => [name, environment.flags?.[name] ?? flag.default]),
  ) as FlagValuesOf<Flags>;
}
