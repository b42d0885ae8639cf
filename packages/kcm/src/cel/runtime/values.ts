/** An `int` is a bigint, a `double` a number, and `bytes` a Buffer. */
export type Value = null | boolean | bigint | number | string | Buffer | readonly Value[] | Boxed;

/**
 * By name, or by `type name` where the first operand decides. Each is called only with operands
 * that fit one of its declarations, and throws where CEL gives an error.
 */
export type Functions = Readonly<Record<string, (...operands: never[]) => Value>>;

/** A value of a type that JavaScript lacks. */
export class Boxed<T = unknown> {
  constructor(
    readonly type: string,
    readonly value: T,
    /** Two of one type are equal if these are. */
    readonly identity: Value = value as Value,
  ) {}
}

/** It holds one value or none. */
export type Optional = Boxed<readonly Value[]>;

export function optional(value: Value | undefined): Optional {
  return new Boxed('optional_type', value === undefined ? [] : [value]);
}

export function isOptional(value: Value): value is Optional {
  return value instanceof Boxed && value.type === 'optional_type';
}

export class Dictionary extends Boxed<ReadonlyMap<unknown, readonly [Value, Value]>> {
  constructor(
    entries: readonly (readonly [Value, Value])[],
    /** What reading a key that it lacks gives. */
    readonly fallback?: Value,
  ) {
    super('map', new Map(entries.map((entry) => [slotOf(entry[0]), entry])));
  }

  get entries(): (readonly [Value, Value])[] {
    return [...this.value.values()];
  }

  get(key: Value, fallback?: Value): Value | undefined {
    const entry = this.value.get(slotOf(key));
    return entry ? entry[1] : fallback;
  }
}

/** 1, 1u and 1.0 are one key. */
function slotOf(key: Value): unknown {
  if (typeof key === 'number' && Number.isInteger(key)) return BigInt(key);
  return numberIn(key) ?? key;
}

export function fail(message: string): never {
  throw new Error(message);
}

export function int(value: bigint | number): bigint {
  const whole = BigInt(value);
  return BigInt.asIntN(64, whole) === whole ? whole : fail('an integer overflows');
}

export function uint(value: bigint): Boxed<bigint> {
  return BigInt.asUintN(64, value) === value ? new Boxed('uint', value) : fail('a uint overflows');
}

export function isList(value: Value): value is readonly Value[] {
  return Array.isArray(value);
}

export function typeOf(value: Value): string {
  if (value === null) return 'null';
  if (value instanceof Boxed) return value.type;
  if (typeof value === 'object') return isList(value) ? 'list' : 'bytes';
  if (typeof value === 'string') return 'string';
  return typeof value === 'boolean' ? 'bool' : typeof value === 'bigint' ? 'int' : 'double';
}

export function numberIn(value: Value): bigint | number | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  return typeOf(value) === 'uint' ? (value as Boxed<bigint>).value : undefined;
}

export function equal(a: Value, b: Value): boolean {
  const [x, y] = [numberIn(a), numberIn(b)];
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (typeOf(a) !== typeOf(b)) return false;
  if (isList(a) && isList(b))
    return a.length === b.length && a.every((item, at) => equal(item, b[at] ?? null));
  if (a instanceof Dictionary && b instanceof Dictionary) {
    const isShared = ([key, value]: readonly [Value, Value]): boolean =>
      equal(optional(value), optional(b.get(key)));
    return a.value.size === b.value.size && a.entries.every(isShared);
  }
  if (a instanceof Boxed && b instanceof Boxed) return equal(a.identity, b.identity);
  return a instanceof Buffer ? a.equals(b as Buffer) : a === b;
}

/** Negative, zero or positive, for two numbers or two values of one ordered type. */
export function compare(a: Value, b: Value): number {
  // By UTF-8, which orders some characters differently from JavaScript's UTF-16.
  if (typeof a === 'string' || a instanceof Buffer)
    return Buffer.compare(Buffer.from(a), Buffer.from(b as string));
  const [x, y] = [a, b].map((each) => (each instanceof Boxed ? each.identity : each)) as [
    number,
    number,
  ];
  return x < y ? -1 : x > y ? 1 : x >= y ? 0 : fail('NaN has no order');
}

/** For the functions that only ask whether a text can be read. */
export function succeeds(read: () => unknown): boolean {
  try {
    read();
    return true;
  } catch {
    return false;
  }
}
