import { messageOf } from '../support/errors.js';
import { lookup, type StringMap } from '../values/maps.js';
import { readArguments } from './arguments.js';
import { readConfigFile } from './config-file.js';
import type { FlagSet, ValuesOf } from './flag.js';

/** The value of every flag: from the command line, else from `--config`, else its default. */
export class Settings {
  readonly flags: FlagSet;
  readonly operands: readonly string[];
  readonly #texts = new Map<string, readonly string[]>();
  readonly #given = new Map<string, unknown>();
  #defaults: StringMap = {};

  /** Throws a `UsageError` that names the flag, or the file and line. */
  constructor(args: readonly string[], flags: FlagSet) {
    const { given, operands } = readArguments(args, flags);
    const configPath = given.get('config')?.texts.at(-1);
    this.flags = flags;
    this.operands = operands;
    for (const [name, { texts, blame }] of new Map([
      ...(configPath ? readConfigFile(configPath, flags) : []),
      ...given,
    ])) {
      this.#texts.set(name, texts);
      try {
        this.#given.set(name, lookup(flags, name)?.parse(texts));
      } catch (error) {
        throw blame(messageOf(error));
      }
    }
  }

  /** Takes each of these values as given, unless its flag was. */
  imply(values: StringMap): void {
    for (const [name, text] of Object.entries(values)) {
      if (this.isGiven(name)) continue;
      this.#texts.set(name, [text]);
      this.#given.set(name, lookup(this.flags, name)?.parse([text]));
    }
  }

  /** Gives these flags other defaults, as they would be typed, in place of any from an earlier call. */
  useDefaults(values: StringMap): void {
    this.#defaults = values;
  }

  isGiven(name: string): boolean {
    return this.#given.has(name);
  }

  /** Every flag's value as text, without the password that a URL may hold. */
  asTyped(): Record<string, string> {
    const textOf = ([name, { type, defaultText }]: [string, FlagSet[string]]): [string, string] => {
      const texts = this.#texts.get(name) ?? [
        lookup(this.#defaults, name) ?? (defaultText || (type === 'boolean' ? 'false' : '')),
      ];
      return [
        name,
        (type === 'list' || type.includes(',') ? texts : texts.slice(-1))
          .join()
          .replace(/\/\/[^/]*@/g, '//'),
      ];
    };
    return Object.fromEntries(Object.entries(this.flags).map(textOf));
  }

  /** What was given, but for these flags, as arguments that would give it again. */
  asArguments(except: readonly string[]): string[] {
    return [...this.#texts]
      .filter(([name]) => !except.includes(name))
      .flatMap(([name, texts]) => texts.map((text) => `--${name}=${text}`));
  }

  of<F extends FlagSet>(flags: F): ValuesOf<F> {
    const valueOf = (name: string): unknown => {
      if (this.isGiven(name)) return this.#given.get(name);
      const text = lookup(this.#defaults, name);
      return text === undefined ? flags[name]?.default : flags[name]?.parse([text]);
    };
    return Object.fromEntries(
      Object.keys(flags).map((name) => [name, valueOf(name)]),
    ) as ValuesOf<F>;
  }
}

/** Joins sets of flags. Two different flags of one name are a mistake in the program. */
export function mergeFlags(sets: readonly FlagSet[]): FlagSet {
  const merged = new Map<string, FlagSet[string]>();
  for (const [name, definition] of sets.flatMap((set) => Object.entries(set))) {
    if ((merged.get(name) ?? definition) !== definition)
      throw new Error(`flag --${name} is defined twice`);
    merged.set(name, definition);
  }
  return Object.fromEntries(merged);
}
