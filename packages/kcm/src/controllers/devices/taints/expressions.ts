import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { getOrCreate, Quantity } from '@outtree/controller-framework';
import type { Device } from './deadline.js';
import { Semver } from './semver.js';

interface Ordered {
  compare(other: this): number;
}

const STRING_OR_HAS = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<![\w.])has(?=\s*\()/g;

/** Stands in for the library's `has`, which refuses the usual `has(a["b"].c)`. */
function hasField({ args: [selection] }: { args: ASTNode[] }): object {
  if (selection?.op !== '.') throw new SyntaxError('has() needs a field');
  const [owner, field] = selection.args;
  return {
    typeCheck(
      checker: { check(node: ASTNode, scope: unknown): unknown; getType(name: string): unknown },
      _macro: unknown,
      scope: unknown,
    ): unknown {
      checker.check(owner, scope);
      return checker.getType('bool');
    },
    evaluate(
      evaluator: { run(node: ASTNode, scope: unknown): object },
      _macro: unknown,
      scope: unknown,
    ): boolean {
      const value = evaluator.run(owner, scope);
      return value instanceof Map ? value.has(field) : Object.hasOwn(value, field);
    },
  };
}

const environment = new Environment({ enableOptionalTypes: true })
  .registerVariable('device', 'map')
  .registerFunction('hasField(ast): bool', hasField)
  .registerType('Quantity', Quantity as never)
  .registerType('Semver', Semver)
  .registerFunction('quantity(string): Quantity', (text: string) => Quantity.parse(text))
  .registerFunction('semver(string): Semver', (text: string) => new Semver(text))
  .registerFunction('Quantity.add(Quantity): Quantity', (a: Quantity, b: Quantity) => a.plus(b))
  .registerFunction('Quantity.sub(Quantity): Quantity', (a: Quantity, b: Quantity) => a.minus(b));
for (const [at, part] of ['major', 'minor', 'patch'].entries())
  environment.registerFunction(`Semver.${part}(): int`, ({ numbers }: Semver) => numbers[at]);
for (const type of ['Quantity', 'Semver']) {
  const order = (a: Ordered, b: Ordered): number => Math.sign(a.compare(b));
  const test = (sign: number) => (a: Ordered, b: Ordered) => order(a, b) === sign;
  environment
    .registerFunction(`${type}.compareTo(${type}): int`, (a: Ordered, b: Ordered) =>
      BigInt(order(a, b)),
    )
    .registerFunction(`${type}.isGreaterThan(${type}): bool`, test(1))
    .registerFunction(`${type}.isLessThan(${type}): bool`, test(-1))
    .registerOperator(`${type} == ${type}`, test(0));
}

/** Evaluates a device selector. It throws if the expression fails or gives no boolean. */
export function selects(expression: string, driver: string, device: Device): boolean {
  const attributes = byDomain(driver, device.attributes, ({ int, bool, string, version }) => {
    if (version !== undefined) return new Semver(version);
    return int === undefined ? (bool ?? string) : BigInt(int);
  });
  const capacity = byDomain(driver, device.capacity, ({ value }) => Quantity.parse(value));
  const { allowMultipleAllocations = false } = device;
  const source = expression.replace(STRING_OR_HAS, (text) => (text === 'has' ? 'hasField' : text));
  const result: unknown = environment.evaluate(source, {
    device: { driver, attributes, capacity, allowMultipleAllocations },
  });
  if (typeof result !== 'boolean') throw new TypeError('it gives neither true nor false');
  return result;
}

/** A name without a domain is in the driver's, and a domain that the device lacks is empty. */
function byDomain<T>(
  driver: string,
  values: Readonly<Record<string, T>> | undefined,
  convert: (value: T) => unknown,
): Map<string, Map<string, unknown>> {
  const domains = new Map<string, Map<string, unknown>>();
  for (const [qualified, value] of Object.entries(values ?? {})) {
    const [name = '', domain = driver] = qualified.split('/').reverse();
    getOrCreate(domains, domain, () => new Map()).set(name, convert(value));
  }
  return Object.assign(new Map(domains), {
    get: (domain: string) => domains.get(domain) ?? new Map<string, unknown>(),
  });
}
