import { isRecord } from '@outtree/controller-framework';
import type { Inventory } from '../aws/index.js';
import type { Machine } from '../cloud.js';
import { type Normaliser, sorted } from './normalise.js';
import type { Scenario } from './suite.js';

export interface Account {
  readonly inventory: Inventory;
  readonly machines: readonly Machine[];
}

/** The AWS account, with generated names replaced. The normaliser learns those names too. */
export function normalAccount(
  { inventory, machines }: Account,
  normaliser: Normaliser,
  { adjustAws }: Scenario,
): unknown {
  for (const { name, id, nodeName, privateIp } of machines) {
    for (const generated of [id, nodeName, privateIp]) normaliser.alias(generated, `<${name}>`);
  }
  for (const { name = '', tags } of [
    ...inventory.classicLoadBalancers,
    ...inventory.networkLoadBalancers,
  ]) {
    normaliser.alias(name, `<lb of ${tags['kubernetes.io/service-name']?.split('/')[1] ?? ''}>`);
  }
  fillInDefaults(inventory);
  adjustAws?.(inventory);
  return inOrder(normaliser.value(inventory));
}

/** AWS reports these whether or not they were sent, and moto only if they were. */
function fillInDefaults({ classicLoadBalancers, networkLoadBalancers }: Inventory): void {
  for (const { attributes } of classicLoadBalancers) {
    attributes.ConnectionDraining = {
      Enabled: false,
      Timeout: 300,
      ...attributes.ConnectionDraining,
    };
  }
  for (const balancer of networkLoadBalancers)
    balancer.attributes = { 'access_logs.s3.enabled': 'false', ...balancer.attributes };
}

/** Sorts each list, or keys it by name where its items have one, so that like meets like. */
function inOrder(value: unknown): unknown {
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inOrder(member)]));
  if (!Array.isArray(value)) return value;
  const items = value.map(inOrder);
  const byName = new Map(
    items.flatMap((item) =>
      isRecord(item) && typeof item.name === 'string' ? [[item.name, item]] : [],
    ),
  );
  return byName.size === items.length ? Object.fromEntries(byName) : sorted(items);
}
