/** How a quantity is written: `1500m`, `1Gi` or `15e3`. */
type QuantityFormat = 'DecimalSI' | 'BinarySI' | 'DecimalExponent';

const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d+)|([numkMGTPE]?))$/;
const QUOTED_LENGTH = 200;
/** The API server stores `1e999999999`, whose digits would fill the memory. */
const MAX_DIGITS = 1000;
const NANOS = 1_000_000_000n;
const LARGEST = 10n ** BigInt(MAX_DIGITS) * NANOS;
const LARGEST_BINARY = (2n ** 63n - 1n) * NANOS;

/** An exact resource amount. As in Kubernetes, what is finer than 10^-9 rounds up. */
export class Quantity {
  static readonly zero = new Quantity(0n, 'DecimalSI');

  private constructor(
    readonly nanos: bigint,
    readonly format: QuantityFormat,
  ) {}

  static of(units: number | bigint, format: QuantityFormat = 'DecimalSI'): Quantity {
    return new Quantity(BigInt(units) * NANOS, format);
  }

  static ofMillis(millis: number | bigint, format: QuantityFormat = 'DecimalSI'): Quantity {
    return new Quantity(BigInt(millis) * 1_000_000n, format);
  }

  /** Reads `500m`, `1.5Gi` or `1e3`, and throws for what is no quantity. */
  static parse(input: string | number): Quantity {
    const text = String(input);
    const match = SYNTAX.exec(text);
    const [, sign, whole = '', fraction = '', binary, exponent, decimal = ''] = match ?? [];
    if (whole + fraction === '') {
      throw new SyntaxError(
        `${JSON.stringify(text.slice(0, QUOTED_LENGTH))} is not a quantity such as 500m, 2 or 1.5Gi`,
      );
    }
    const power =
      (exponent ? Number(exponent) + 9 : DECIMAL_SUFFIXES.indexOf(decimal) * 3) - fraction.length;
    const multiplier = 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ''));
    let nanos = scaled((whole + fraction).replace(/^0+/, ''), multiplier, power);
    if (binary && nanos > LARGEST_BINARY) nanos = LARGEST_BINARY;
    const format = binary ? 'BinarySI' : exponent ? 'DecimalExponent' : 'DecimalSI';
    return new Quantity(sign === '-' ? -nanos : nanos, format);
  }

  /** Whole units, rounded away from zero. */
  get units(): bigint {
    return divideAwayFromZero(this.nanos, NANOS);
  }

  /** Thousandths, rounded away from zero. */
  get millis(): bigint {
    return divideAwayFromZero(this.nanos, 1_000_000n);
  }

  /** The sum keeps this quantity's format, unless this one is zero. */
  plus(other: Quantity): Quantity {
    return new Quantity(this.nanos + other.nanos, this.nanos === 0n ? other.format : this.format);
  }

  minus(other: Quantity): Quantity {
    return this.plus(new Quantity(-other.nanos, other.format));
  }

  /** Negative, zero or positive, for `sort`. */
  compare(other: Quantity): number {
    return Math.sign(Number(this.nanos - other.nanos));
  }

  /** The canonical text, which is what the API server stores. */
  toString(): string {
    if (this.nanos === 0n) return '0';
    const whole = this.nanos % NANOS === 0n;
    if (this.format === 'BinarySI' && whole && (this.units >= 1024n || this.units <= -1024n)) {
      const [amount, steps] = reduce(this.units, 1024n, BINARY_SUFFIXES.length - 1);
      return `${amount}${BINARY_SUFFIXES[steps] ?? ''}`;
    }
    if (this.format === 'DecimalExponent') {
      const [amount, steps] = reduce(this.nanos, 1000n, Infinity);
      return steps === 3 ? amount : `${amount}e${steps * 3 - 9}`;
    }
    const [amount, steps] = reduce(this.nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
    return `${amount}${DECIMAL_SUFFIXES[steps] ?? ''}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

/** The digits times the multiplier times 10^power, rounded up, and at most `LARGEST`. */
function scaled(digits: string, multiplier: bigint, power: number): bigint {
  if (digits === '') return 0n;
  if (digits.length + power > MAX_DIGITS + 9) return LARGEST;
  if (digits.length + power < -MAX_DIGITS) return 1n;
  const amount = BigInt(digits) * multiplier;
  const scale = 10n ** BigInt(Math.abs(power));
  return power >= 0 ? amount * scale : divideAwayFromZero(amount, scale);
}

function divideAwayFromZero(value: bigint, divisor: bigint): bigint {
  const slack = value < 0n ? 1n - divisor : divisor - 1n;
  return (value + slack) / divisor;
}

/** Divides by `base` for as long as that is exact. */
function reduce(value: bigint, base: bigint, maxSteps: number): [amount: string, steps: number] {
  let steps = 0;
  for (; steps < maxSteps && value % base === 0n; steps++) value /= base;
  return [value.toString(), steps];
}
