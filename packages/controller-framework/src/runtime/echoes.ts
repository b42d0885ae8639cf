import type { WriteOutcome } from '../client/writes.js';
import { isEqual } from '../values/compare.js';
import { isDeleting, type KubeObject } from '../values/object.js';

/** A reconcile that works in steps gets this many runs from its own writes without a pause. */
const FREE_ECHOES = 2;
const FIRST_PAUSE_MS = 1000;

/**
 * - `foreign`: someone else changed the object during the run.
 * - `own`: only the run's own writes did.
 * - `quiet`: as `own`, and they left the annotations alone.
 */
export type Stir = 'foreign' | 'own' | 'quiet';

/** Tells the triggers that one run's writes to its own object cause from those of other writers. */
export class Echoes {
  readonly #written: string[] = [];
  readonly #heard: string[] = [];
  #isQuiet = true;

  noteWrite(outcome: WriteOutcome): void {
    if (outcome.type === 'stored') this.#written.push(versionOf(outcome.object));
  }

  /** A watch can show a write before its reply has come, so nothing is judged yet. */
  noteTrigger({ metadata }: KubeObject, after: KubeObject): void {
    this.#heard.push(versionOf(after));
    this.#isQuiet &&= isEqual(metadata.annotations, after.metadata.annotations);
  }

  /** Once the stores show the run's writes. It is `undefined` if nothing triggered the key. */
  get stir(): Stir | undefined {
    if (this.#heard.length === 0) return undefined;
    if (!this.#heard.every((version) => this.#written.includes(version))) return 'foreign';
    return this.#isQuiet ? 'quiet' : 'own';
  }
}

/** A new list can show another's edit together with our write, so what people edit always counts. */
export function mayBeEcho(before: KubeObject, after: KubeObject): boolean {
  return (
    before.metadata.generation === after.metadata.generation &&
    isDeleting(before) === isDeleting(after) &&
    isEqual(before.metadata.labels, after.metadata.labels)
  );
}

/** The pause before a run that only the key's own writes ask for, for the `count`th time in a row. */
export function echoDelayMs(count: number, maxMs: number): number {
  return count <= FREE_ECHOES
    ? 0
    : Math.min(FIRST_PAUSE_MS * 2 ** (count - FREE_ECHOES - 1), maxMs);
}

function versionOf({ metadata }: KubeObject): string {
  return `${metadata.uid} ${metadata.resourceVersion}`;
}
