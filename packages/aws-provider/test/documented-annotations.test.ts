import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SUFFIXES } from '../src/load-balancers/model/annotations.js';
import { lenient } from './samples.js';

const page = readFileSync(new URL('../../../docs/load-balancers.md', import.meta.url), 'utf8');
const rows = [...page.matchAll(/^\| `([a-z\d-]+)`(?:\\\*)? +\| `([^`]+)` +\| (\w+) /gm)];

test('the manual has an example of each annotation', () => {
  expect(rows.map(([, suffix]) => suffix).sort()).toEqual([...SUFFIXES].sort());
});

test.each(['classic', 'NLB'])('its examples for a %s are all followed', (kind) => {
  const examples = rows.filter(([, , , of]) => of === kind || of === 'both');
  const suffixes = Object.fromEntries(examples.map(([, suffix, value]) => [suffix!, value!]));
  const ports = [443, 8443].map((port) => ({
    name: port === 443 ? 'https' : 'admin',
    port,
    nodePort: 30000 + (port % 1000),
  }));
  const model = lenient(
    { ...suffixes, type: kind === 'NLB' ? 'nlb' : '' },
    { ports },
    'NLBSecurityGroupMode=Managed',
  );
  expect(model).toMatchObject({ faults: [], unapplied: [] });
});
