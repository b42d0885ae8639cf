import { expect, test } from 'vitest';
import { parseCloudConfig } from '../src/config/cloud-config.js';

const parse = (text: string) => parseCloudConfig({ path: 'aws.conf', text });

test('joins 85,000 continuation lines', () => {
  expect(parse(`[Global]\nVPC = ${'a\\\n'.repeat(85_000)}`).vpcId).toBe('a'.repeat(85_000));
});

test.each([
  ['keys', `[Global]\n${'a\n'.repeat(130_000)}`, 129_900],
  ['sections', '[a]\n'.repeat(65_000), 64_900],
  [
    'keys of an override',
    `[ServiceOverride]\nService=EC2\nRegion=a\nURL=a\nSigningRegion=a\n${'a\n'.repeat(130_000)}`,
    129_900,
  ],
])('names 100 unknown %s, and counts the rest', (_what, text, rest) => {
  expect(parse(text).warnings.slice(100)).toEqual([`aws.conf: ${rest} more names are ignored`]);
});
