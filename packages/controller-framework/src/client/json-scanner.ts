import { parseJson } from '../values/json.js';
import { damaged, refuseIfTooLarge } from './codec.js';

/** A number can be beyond 2^53 from this length on. */
const LONG_NUMBER_DIGITS = 16;

const [QUOTE, BACKSLASH, COMMA, ZERO, NINE] = [0x22, 0x5c, 0x2c, 0x30, 0x39];
const [OPEN_MAP, CLOSE_MAP, OPEN_LIST, CLOSE_LIST] = [0x7b, 0x7d, 0x5b, 0x5d];
const [METADATA, MANAGED_FIELDS] = [Buffer.from('"metadata":'), Buffer.from('"managedFields":')];

interface Layout {
  /** How many brackets are open around each map to hand on. */
  readonly valueDepth: number;
  /** The same for the Kubernetes object, which is that map or a member of it. */
  readonly objectDepth: number;
}

type Place = 'between' | 'value' | 'skipped';

/** `before` is the text between this map and the one before, or the start. */
type OnMap = (text: string, before: string, parse: (text: string) => unknown) => void;

/**
 * Finds the maps at one depth of a stream of JSON, each as soon as its last byte is in. It skips
 * managed fields, which nobody reads and which take 40% of the time to parse a pod.
 */
export class JsonScanner {
  readonly #layout: Layout;
  readonly #onMap: OnMap;
  /** The bytes since the last map began or ended. */
  #pieces: Buffer[] = [];
  #length = 0;
  #place: Place = 'between';
  #before = '';
  #depth = 0;
  #digits = 0;
  #hasLongNumber = false;
  #inMetadata = false;
  #inString = false;
  /** 1 if the last chunk ended with the backslash of an escape. */
  #overhang = 0;

  constructor(layout: Layout, onMap: OnMap) {
    this.#layout = layout;
    this.#onMap = onMap;
  }

  /** Gives the text after the last map, or all of it if there was none. */
  end(): string {
    if (this.#depth !== 0 || this.#inString) throw damaged();
    return this.#take();
  }

  push(chunk: Buffer): void {
    const { valueDepth, objectDepth } = this.#layout;
    let from = 0;
    const enter = (place: Place, position: number): void => {
      if (this.#place !== 'skipped') this.#keep(chunk.subarray(from, position));
      [this.#place, from] = [place, position];
    };
    let at = this.#inString ? this.#afterString(chunk, this.#overhang) : 0;
    while (at < chunk.length) {
      const byte = chunk[at++] as number;
      if (byte >= ZERO && byte <= NINE) {
        if (++this.#digits === LONG_NUMBER_DIGITS) this.#hasLongNumber = true;
        continue;
      }
      this.#digits = 0;
      if (byte === QUOTE) {
        at = this.#afterString(chunk, at);
      } else if (byte === OPEN_MAP || byte === OPEN_LIST) {
        const depth = this.#depth++;
        if (depth === valueDepth && byte === OPEN_MAP) {
          enter('value', at - 1);
          this.#before = this.#take();
        }
        if (depth === objectDepth + 1) this.#inMetadata = followsKey(chunk, at - 1, METADATA);
        if (depth === objectDepth + 2 && this.#inMetadata && this.#place === 'value')
          if (followsKey(chunk, at - 1, MANAGED_FIELDS)) enter('skipped', at);
      } else if (byte === CLOSE_MAP || byte === CLOSE_LIST) {
        const depth = --this.#depth;
        if (depth === objectDepth + 2 && this.#place === 'skipped') enter('value', at - 1);
        if (depth === valueDepth && this.#place === 'value') {
          enter('between', at);
          this.#handOn();
        }
      }
    }
    enter(this.#place, chunk.length);
  }

  #afterString(chunk: Buffer, start: number): number {
    let at = start;
    while (at < chunk.length && chunk[at] !== QUOTE) at += chunk[at] === BACKSLASH ? 2 : 1;
    this.#inString = at >= chunk.length;
    this.#overhang = at - chunk.length;
    return at + 1;
  }

  #handOn(): void {
    const parse = this.#hasLongNumber ? parseJson : JSON.parse;
    this.#hasLongNumber = false;
    this.#onMap(this.#take(), this.#before, parse);
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece);
    refuseIfTooLarge((this.#length += piece.length));
  }

  #take(): string {
    const text = Buffer.concat(this.#pieces, this.#length).toString();
    [this.#pieces, this.#length] = [[], 0];
    return text;
  }
}

/** A key that the end of a chunk divides is missed, and then its value is merely parsed. */
function followsKey(chunk: Buffer, end: number, key: Buffer): boolean {
  const start = end - key.length;
  const before = chunk[start - 1];
  return (before === COMMA || before === OPEN_MAP) && key.compare(chunk, start, end) === 0;
}

/** `salvage` is given a text that cannot be parsed, and gives what is left of it, if anything is. */
export function parseReply(
  text: string,
  parse: (text: string) => unknown = parseJson,
  salvage?: (text: string) => unknown,
): unknown {
  try {
    return parse(text);
  } catch {
    const left = salvage?.(text);
    if (left === undefined) throw damaged();
    return left;
  }
}
