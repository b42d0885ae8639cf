import type { CloudNode } from '@outtree/cloud-provider-api';
import type { Inventory, Machine } from './files.js';

export const SCHEME = 'file-cloud://';

export function providerIdOf({ metadata, spec }: CloudNode): string {
  return spec?.providerID ?? SCHEME + metadata.name;
}

export function findMachine({ machines }: Inventory, providerID: string): Machine | undefined {
  return machines.find(({ name }) => SCHEME + name === providerID);
}
