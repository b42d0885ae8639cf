import { Quantity, type StringMap } from '@outtree/controller-framework';

/** Exact quantities, by the name of a resource. */
export type Amounts = ReadonlyMap<string, Quantity>;

export function amountsOf(resources: StringMap = {}): Amounts {
  return new Map(Object.entries(resources).map(([name, text]) => [name, Quantity.parse(text)]));
}

export function sum(all: readonly Amounts[]): Amounts {
  return combine(all, (a, b) => a.plus(b));
}

export function largest(all: readonly Amounts[]): Amounts {
  return combine(all, (a, b) => (b.compare(a) > 0 ? b : a));
}

function combine(all: readonly Amounts[], merge: (a: Quantity, b: Quantity) => Quantity): Amounts {
  const result = new Map<string, Quantity>();
  for (const amounts of all) {
    for (const [name, amount] of amounts) {
      const sofar = result.get(name);
      result.set(name, sofar ? merge(sofar, amount) : amount);
    }
  }
  return result;
}
