import { type Alias, type Document, isAlias, isCollection, isPair, isScalar } from 'yaml';
import type { Node, Scalar, YAMLMap, YAMLSeq } from 'yaml';

export const MAX_DEPTH = 100;
export const TOO_DEEP = `nested more than ${MAX_DEPTH} deep`;
const MAX_REPEATED_NODES = 100_000;
const MAX_REPEATED_CHARACTERS = 4 * 1024 * 1024;

type Anchored = Scalar | YAMLMap | YAMLSeq;

export class Refusal extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

/** Checks the keys and aliases of one file's documents, and ties each alias to its anchor. */
export class NodeChecker {
  readonly #anchors = new Map<string, Anchored>();
  readonly #targets = new Map<Alias, Anchored>();
  readonly #repeated = { nodes: 0, characters: 0 };

  constructor(private readonly invalid: (offset: number, code: string) => Refusal) {}

  check({ contents, errors: [error] }: Document.Parsed): void {
    if (error) throw this.invalid(error.pos[0], error.code);
    this.#anchors.clear();
    this.#check(contents, 0);
  }

  #check(node: unknown, depth: number): void {
    if (isAlias(node)) {
      this.#tie(node);
      this.#repeat(node, depth, offsetOf(node));
    } else if ((isScalar(node) || isCollection(node)) && node.anchor) {
      this.#anchors.set(node.anchor, node);
    }
    if (!isCollection(node)) return;
    if (depth === MAX_DEPTH) throw new Refusal(offsetOf(node), TOO_DEEP);
    const keys = new Set<unknown>();
    for (const item of node.items) {
      if (isPair(item)) {
        this.#check(item.key, depth + 1);
        this.#checkKey(item.key, keys);
      }
      this.#check(isPair(item) ? item.value : item, depth + 1);
    }
  }

  #checkKey(key: unknown, earlier: Set<unknown>): void {
    const meant = isAlias(key) ? this.#targets.get(key) : key;
    // Kubernetes refuses such a key too, and the library is slow to make text of it.
    if (isCollection(meant) || (isScalar(meant) && meant.value instanceof Uint8Array))
      throw this.invalid(offsetOf(key as Node), 'A_KEY_THAT_IS_NOT_TEXT');
    if (!isScalar(key) || Number.isNaN(key.value)) return;
    if (earlier.has(key.value)) throw this.invalid(offsetOf(key), 'DUPLICATE_KEY');
    earlier.add(key.value);
  }

  /** The library would search the whole document at each use. */
  #tie(alias: Alias): void {
    const target = this.#anchors.get(alias.source);
    if (!target) throw this.invalid(offsetOf(alias), 'AN_ALIAS_WITHOUT_AN_ANCHOR');
    this.#targets.set(alias, target);
    Object.assign(alias, { resolve: () => target, toJSON: target.toJSON.bind(target) });
  }

  /** Counts what an alias stands for. One inside its own anchor ends at the limit of depth. */
  #repeat(node: unknown, depth: number, offset: number): void {
    const meant = isAlias(node) ? this.#targets.get(node) : node;
    const repeated = this.#repeated;
    if (isScalar(meant)) repeated.characters += meant.source?.length ?? 0;
    if (++repeated.nodes > MAX_REPEATED_NODES || repeated.characters > MAX_REPEATED_CHARACTERS)
      throw new Refusal(offset, 'aliases repeat more than 100,000 values or 4 MiB of text');
    if (!isCollection(meant)) return;
    if (depth === MAX_DEPTH) throw new Refusal(offset, TOO_DEEP);
    for (const item of meant.items) {
      for (const child of isPair(item) ? [item.key, item.value] : [item])
        this.#repeat(child, depth + 1, offset);
    }
  }
}

function offsetOf(node: Node): number {
  return node.range?.[0] ?? 0;
}
