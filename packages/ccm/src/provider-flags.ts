import type { FlagValue, ProviderDefinition, ProviderFlag } from '@outtree/cloud-provider-api';
import { type Flag, flag, type FlagSet, UsageError } from '@outtree/controller-framework';

type Owner = Pick<ProviderDefinition, 'name' | 'flags'>;

function flagFor(fallback: FlagValue, help: string): Flag<FlagValue> {
  if (typeof fallback === 'string') return flag.string(fallback, help);
  return typeof fallback === 'number' ? flag.number(fallback, help) : flag.boolean(fallback, help);
}

function toFlag(provider: string, declared: ProviderFlag): Flag<FlagValue> {
  const plain = flagFor(declared.default, `For ${provider}: ${declared.help}`);
  return {
    ...plain,
    parse(texts) {
      const value = plain.parse(texts);
      const problem = declared.validate?.(value);
      if (problem) throw new RangeError(`${JSON.stringify(value)} ${problem}`);
      return value;
    },
  };
}

/** The host's own flags, and then those of each provider. */
export function withProviderFlags<Own extends FlagSet>(own: Own, providers: readonly Owner[]): Own {
  const added = new Map<string, Flag<FlagValue>>();
  for (const { name: provider, flags = {} } of providers) {
    for (const [name, declared] of Object.entries(flags)) {
      if (Object.hasOwn(own, name) || added.has(name))
        throw new Error(`the provider ${provider} declares --${name}, which is taken`);
      added.set(name, toFlag(provider, declared));
    }
  }
  return { ...own, ...Object.fromEntries(added) };
}

/** The values of the chosen provider's flags. Another's would do nothing, and so are refused. */
export function providerFlagValues(
  chosen: string,
  providers: readonly Owner[],
  values: Readonly<Record<string, unknown>>,
): Record<string, FlagValue> {
  const own: Record<string, FlagValue> = {};
  for (const { name: provider, flags = {} } of providers) {
    for (const [name, declared] of Object.entries(flags)) {
      if (provider === chosen) own[name] = values[name] as FlagValue;
      else if (values[name] !== declared.default)
        throw new UsageError(`--${name} is only for --cloud-provider=${provider}`);
    }
  }
  return own;
}
