import type { ServiceCIDR } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { strandedAddress } from './service-cidr-coverage.js';

const range = (cidrs: string, deleting = false) =>
  ({
    metadata: { uid: cidrs, deletionTimestamp: deleting ? 'now' : undefined },
    spec: { cidrs: cidrs.split(',') },
  }) as unknown as ServiceCIDR;
const leaving = range('10.0.0.0/24,fd00::/112', true);

it.each<[string, ServiceCIDR[], string, boolean]>([
  ['that lies outside', [], '10.0.1.5', false],
  ['that only it covers', [], 'fd00::5', true],
  ['that another covers', [range('10.0.0.0/28')], '10.0.0.5', false],
  ['whose other cover is being deleted too', [range('10.0.0.0/16', true)], '10.0.0.5', true],
  ["that is another's broadcast address", [range('10.0.0.0/28')], '10.0.0.15', true],
])('judges an address %s', (_case, others, address, stranded) => {
  expect(strandedAddress(leaving, [leaving, ...others], [address])).toBe(
    stranded ? address : undefined,
  );
});
