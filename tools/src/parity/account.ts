import { isRecord, type KubeObject } from '@outtree/controller-framework';
import type { TestCloud } from '../cloud.js';
import { type Normaliser, sorted } from './normalise.js';
import type { Scenario } from './suite.js';

/** The AWS account, with generated names replaced. The normaliser learns those names too. */
export async function normalAccount(cloud: TestCloud, objects: readonly KubeObject[], normaliser: Normaliser, { adjustAws }: Scenario): Promise<unknown> {
  for (const { name, id, nodeName, privateIp } of cloud.machines) {
    for (const generated of [id, nodeName, privateIp]) normaliser.alias(generated, `<${name}>`);
  }
  for (const { kind, metadata } of objects) {
    if (kind === 'Service') normaliser.alias(`a${metadata.uid.replaceAll('-', '')}`.slice(0, 32), `<lb of ${metadata.name}>`);
  }
  const inventory = await cloud.aws.inventory();
  adjustAws?.(inventory);
  return inOrder(normaliser.value(inventory));
}

function inOrder(value: unknown): unknown {
  if (Array.isArray(value)) return sorted(value.map(inOrder));
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, member]) => [key, inOrder(member)])) : value;
}
