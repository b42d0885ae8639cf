import { MAX_STEPS, Unmanageable } from './limits.js';
import { DYN, fitsAnywhere, type Type } from './types.js';

const NEVER_NULL = new Set([
  'bool',
  'bytes',
  'double',
  'int',
  'uint',
  'string',
  'list',
  'map',
  'type',
]);

/** What has been learnt about the unknown types of one expression. */
export class Inference {
  readonly #known = new Map<Type, Type>();
  #steps = 0;

  /** Whether each given type can be the wanted one. Only a success teaches anything. */
  fit(given: readonly Type[], wanted: readonly Type[]): boolean {
    const undo: Undo = [];
    if (this.#allFit(given, wanted, undo)) return true;
    for (const [unknown, earlier] of undo.reverse()) {
      if (earlier) this.#known.set(unknown, earlier);
      else this.#known.delete(unknown);
    }
    return false;
  }

  /** The type with all that is known filled in. */
  resolve(type: Type): Type {
    this.#step();
    const known = this.#known.get(type);
    if (known) return this.resolve(known);
    if (type.params.length === 0) return type;
    return { ...type, params: type.params.map((param) => this.resolve(param)) };
  }

  /** One type for the values of both. */
  join(a: Type, b: Type): Type {
    return this.fit([a], [b]) ? wider(a, b) : DYN;
  }

  #allFit(given: readonly Type[], wanted: readonly Type[], undo: Undo): boolean {
    return (
      given.length === wanted.length &&
      given.every((type, index) => this.#fits(type, wanted[index] ?? DYN, undo))
    );
  }

  #fits(given: Type, wanted: Type, undo: Undo): boolean {
    this.#step();
    if (given === wanted) return true;
    if (wanted.unknown) return this.#learn(wanted, given, undo);
    if (given.unknown) return this.#learn(given, wanted, undo);
    if (fitsAnywhere(given) || fitsAnywhere(wanted)) return true;
    if (given.name === 'null') return !NEVER_NULL.has(wanted.name);
    if (wanted.name === 'null') return !NEVER_NULL.has(given.name);
    if (given.name !== wanted.name) return false;
    return given.name === 'type' || this.#allFit(given.params, wanted.params, undo);
  }

  #learn(unknown: Type, other: Type, undo: Undo): boolean {
    const earlier = this.#known.get(unknown);
    if (earlier && !this.#fits(other, earlier, undo)) return false;
    const resolved = this.resolve(other);
    const learnt = earlier ? wider(resolved, this.resolve(earlier)) : resolved;
    if (mentions(learnt, unknown)) return Boolean(earlier) || learnt === unknown;
    if (learnt.unknown && earlier) return true;
    undo.push([unknown, earlier]);
    this.#known.set(unknown, learnt);
    return true;
  }

  #step(): void {
    if (++this.#steps > MAX_STEPS) throw new Unmanageable("the expression's types are too large");
  }
}

type Undo = [unknown: Type, earlier: Type | undefined][];

function mentions(type: Type, unknown: Type): boolean {
  return type === unknown || type.params.some((param) => mentions(param, unknown));
}

function wider(a: Type, b: Type): Type {
  return covers(a, b) ? a : b;
}

function covers(a: Type, b: Type): boolean {
  if (a.name === DYN.name) return true;
  return (
    a.name === b.name && a.params.every((param, index) => covers(param, b.params[index] ?? DYN))
  );
}
