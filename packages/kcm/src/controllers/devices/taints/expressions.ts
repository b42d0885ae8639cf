import { groupBy, Quantity } from '@outtree/controller-framework';
import { RecentMap } from '@outtree/controller-framework/component';
import { type Expression, parse } from '../../../cel/parser.js';
import { quantity, semver } from '../../../cel/runtime/amounts.js';
import { asBool } from '../../../cel/runtime/comprehensions.js';
import { evaluate } from '../../../cel/runtime/evaluate.js';
import { Dictionary, type Value } from '../../../cel/runtime/values.js';
import type { Device } from '../shapes.js';

const parsed = new RecentMap<string, Expression>(1000);

/** Evaluates a device selector. It throws if the expression fails or gives no boolean. */
export function selects(source: string, driver: string, device: Device): boolean {
  const attributes = byDomain(driver, device.attributes, ({ int, bool, string, version }) => {
    if (version !== undefined) return semver(version);
    return int === undefined ? (bool ?? string ?? null) : BigInt(int);
  });
  const capacity = byDomain(driver, device.capacity, ({ value }) =>
    quantity(Quantity.parse(value)),
  );
  const { allowMultipleAllocations = false } = device;
  const fields = Object.entries({ driver, attributes, capacity, allowMultipleAllocations });
  const expression = parsed.use(source, () => parse(source));
  return asBool(evaluate(expression, new Map([['device', new Dictionary(fields)]])));
}

/** A name without a domain is in the driver's, and a domain that the device lacks is empty. */
function byDomain<T>(
  driver: string,
  values: Readonly<Record<string, T>> | undefined,
  convert: (value: T) => Value,
): Dictionary {
  const entries = Object.entries(values ?? {}).map(([qualified, value]) => {
    const [name = '', domain = driver] = qualified.split('/').reverse();
    return { domain, entry: [name, convert(value)] as const };
  });
  return new Dictionary(
    [...groupBy(entries, ({ domain }) => domain)].map(([domain, members]) => [
      domain,
      new Dictionary(members.map(({ entry }) => entry)),
    ]),
    new Dictionary([]),
  );
}
