import { suggestion } from './nearest.js';
import { type Assignment, type ConfigFile, errorAt } from './statements.js';

/** A type of value. `parse` gives `undefined` for text that is not one. */
export interface ValueType<T> {
  readonly expected: string;
  parse(text: string): T | undefined;
}

export const anyText: ValueType<string> = { expected: 'text', parse: (text) => text };

export function oneOf<T extends string>(...choices: T[]): ValueType<T> {
  return {
    expected: choices.join(' or '),
    parse: (text) => choices.find((choice) => choice.toLowerCase() === text.toLowerCase()),
  };
}

export function matching(pattern: RegExp, expected: string): ValueType<string> {
  return { expected, parse: (text) => (pattern.test(text) ? text : undefined) };
}

/** Typed access to the keys of one section. It remembers which keys were asked for. */
export class SectionReader {
  readonly #known: string[] = [];

  constructor(
    private readonly file: ConfigFile,
    private readonly assignments: readonly Assignment[],
  ) {}

  /** The last value wins, and an empty one is the same as none. */
  value<T>(key: string, type: ValueType<T>): T | undefined {
    const last = this.#all(key).at(-1);
    return !last || last.value === '' ? undefined : this.#parse(last, type);
  }

  /** Values add up, and the key alone starts the list again. */
  list<T>(key: string, type: ValueType<T>): T[] {
    const all = this.#all(key);
    const restart = all.findLastIndex(({ value }) => value === undefined);
    return all.slice(restart + 1).map((assignment) => this.#parse(assignment, type));
  }

  flag(key: string): boolean {
    const last = this.#all(key).at(-1);
    if (!last) return false;
    if (last.value === undefined || /^(true|yes|on|1)$/i.test(last.value)) return true;
    this.#parse(last, matching(/^(false|no|off|0)$/i, 'true or false'));
    return false;
  }

  lineOf(key: string): number {
    return this.#all(key).at(-1)?.line ?? 1;
  }

  /** One warning for each key that nothing has asked for. */
  unknownKeys(): string[] {
    const known = new Set(this.#known.map((key) => key.toLowerCase()));
    return this.assignments
      .filter(({ key }) => !known.has(key.toLowerCase()))
      .map(
        ({ key, line }) =>
          `${this.file.path}:${line}: unknown key ${key} is ignored${suggestion(key, this.#known)}`,
      );
  }

  #all(key: string): Assignment[] {
    this.#known.push(key);
    return this.assignments.filter((found) => found.key.toLowerCase() === key.toLowerCase());
  }

  #parse<T>({ key, line, value }: Assignment, type: ValueType<T>): T {
    if (value === undefined) throw errorAt(this.file, line, `${key} needs a value: ${key} = ...`);
    const parsed = type.parse(value);
    if (parsed !== undefined) return parsed;
    throw errorAt(this.file, line, `${key} must be ${type.expected}, not ${JSON.stringify(value)}`);
  }
}
