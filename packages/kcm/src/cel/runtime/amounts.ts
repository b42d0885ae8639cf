// Quantities and versions.
import { Quantity } from '@outtree/controller-framework';
import { Semver } from './semver.js';
import { Boxed, fail, type Functions, int, succeeds } from './values.js';

type Amount = Boxed<Quantity>;
type Ordered = Boxed<{ compare(other: unknown): number }>;

export function quantity(value: Quantity): Amount {
  return new Boxed('kubernetes.Quantity', value, value.nanos);
}

export function semver(text: string, lenient = false): Boxed<Semver> {
  const version = lenient ? Semver.lenient(text) : new Semver(text);
  return new Boxed('kubernetes.Semver', version, version.toString());
}

function isInteger({ value }: Amount): boolean {
  return Quantity.of(value.units).compare(value) === 0 && succeeds(() => int(value.units));
}

const amountOf = (term: Amount | bigint): Quantity =>
  typeof term === 'bigint' ? Quantity.of(term) : term.value;
const numberAt =
  (at: number) =>
  ({ value }: Boxed<Semver>) =>
    int(value.numbers[at] ?? 0n);

export const AMOUNTS: Functions = {
  quantity: (text: string) => quantity(Quantity.parse(text)),
  isQuantity: (text: string) => succeeds(() => Quantity.parse(text)),
  sign: ({ value }: Amount) => BigInt(value.compare(Quantity.zero)),
  isInteger,
  asInteger: (amount: Amount) =>
    isInteger(amount) ? amount.value.units : fail('the quantity is not an integer'),
  asApproximateFloat: ({ value }: Amount) => Number(`${String(value.nanos)}e-9`),
  add: ({ value }: Amount, term: Amount | bigint) => quantity(value.plus(amountOf(term))),
  sub: ({ value }: Amount, term: Amount | bigint) => quantity(value.minus(amountOf(term))),

  semver,
  isSemver: (text: string, lenient?: boolean) => succeeds(() => semver(text, lenient)),
  major: numberAt(0),
  minor: numberAt(1),
  patch: numberAt(2),

  compareTo: (a: Ordered, b: Ordered) => BigInt(a.value.compare(b.value)),
  isGreaterThan: (a: Ordered, b: Ordered) => a.value.compare(b.value) > 0,
  isLessThan: (a: Ordered, b: Ordered) => a.value.compare(b.value) < 0,
};
