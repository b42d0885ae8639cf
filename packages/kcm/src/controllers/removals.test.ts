import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DECLARED_REMOVALS, undeclaredRemovals } from '../../test/removals.js';

const source = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' })
  .filter((path) => /(?<!\.test)\.ts$/.test(path))
  .map((path) => readFileSync(join(import.meta.dirname, path), 'utf8'))
  .join('\n');
const reasons = new Set(DECLARED_REMOVALS.map((each) => each.split(' ')[1]));

// A reason that is computed is checked in the log of each test that runs kcm.
it('declares each reason that is spelt out beside a delete', () => {
  const calls = /\.because\((?:\{ reason: )?'(\w+)'[^()]*\)\s*\.delete/g;
  const used = [...source.matchAll(calls)].map(([, reason]) => reason);
  expect(used).toContain('JobExpired');
  expect(used.filter((reason) => !reasons.has(reason))).toEqual([]);
});

it('declares no reason that nothing gives', () => {
  expect([...reasons].filter((reason) => !source.includes(`'${reason}'`))).toEqual([]);
});

it.each([
  ['job-controller', 'delete', 'JobEnding', 0],
  ['job-controller', 'delete', 'OwnerGone', 1],
  ['job-controller', 'delete', 'Reconcile', 1],
  ['job-controller', 'update', 'Reconcile', 0],
])('a log in which %s does a %s for %s has %i undeclared', (controller, action, reason, count) => {
  const line = `"Changed" controller="${controller}" action="${action}" reason="${reason}"`;
  expect(undeclaredRemovals(line)).toHaveLength(count);
});
