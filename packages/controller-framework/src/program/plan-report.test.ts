import { expect, it } from 'vitest';
import { formatPlan, planExitCode } from './plan-report.js';
import type { Plan } from '../manager/plan.js';

const change = (action: 'create' | 'update' | 'delete', fields = {}) => ({
  controller: 'c',
  action,
  resource: 'Pod',
  name: 'ns/a',
  ...fields,
});
const planOf = (parts: Partial<Plan>): Plan => ({
  changes: [],
  warnings: [],
  errors: [],
  ...parts,
});
const note = { controller: 'c', subject: 'ns/a', message: 'no\u001b[2J\nroom' };
const changes = [change('update'), change('delete'), change('delete')];

it.each([
  [{}, 0, 'No changes.'],
  [{ warnings: [note] }, 0, 'No changes.'],
  [{ changes }, 2, '0 to create, 1 to update, 2 to delete.'],
  [{ errors: [note] }, 1, 'No changes found; the plan is incomplete.'],
  [
    { changes, errors: [note] },
    1,
    '0 to create, 1 to update, 2 to delete found; the plan is incomplete.',
  ],
])('ends a plan with an exit code and a summary (%#)', (parts, code, summary) => {
  expect(planExitCode(planOf(parts))).toBe(code);
  expect(formatPlan(planOf(parts), 'text').split('\n').at(-2)).toBe(summary);
});

it('writes a diff with no aliases, folded lines or control characters', () => {
  const [shared, long] = [{ a: 1 }, 'word '.repeat(20).trim()];
  const plan = {
    changes: [
      change('create', { after: { one: shared, two: shared } }),
      change('update', { before: { data: 'short' }, after: { data: long } }),
      change('delete'),
    ],
    warnings: [note],
    errors: [note],
  };
  expect(formatPlan(plan, 'text')).toBe(`+ create Pod ns/a (c)
    + one:
    +   a: 1
    + two:
    +   a: 1

~ update Pod ns/a (c)
    - data: short
    + data: ${long}

- delete Pod ns/a (c)

Warning: ns/a (c): no [2J room
Error: ns/a (c): no [2J room
1 to create, 1 to update, 1 to delete found; the plan is incomplete.
`);
});

it.each([
  [
    { type: 'Opaque', data: { a: 'key', b: null } },
    { type: 'Opaque', data: { a: '(hidden)', b: null } },
  ],
  [
    { stringData: { a: 'key' }, data: null },
    { stringData: { a: '(hidden)' }, data: null },
  ],
  [
    { metadata: { name: 'a', annotations: { copy: 'key' } } },
    { metadata: { name: 'a', annotations: { copy: '(hidden)' } } },
  ],
  [undefined, undefined],
])('hides the values of the Secret %j, and of no other kind', (body, hidden) => {
  const both = (resource: string, side: unknown) =>
    change('update', { resource, before: side, after: side });
  const plan = planOf({ changes: [both('Secret', body), both('ConfigMap', body)] });
  expect(JSON.parse(formatPlan(plan, 'json'))).toEqual(
    planOf({ changes: [both('Secret', hidden), both('ConfigMap', body)] }),
  );
  expect(formatPlan(planOf({ changes: [both('Secret', body)] }), 'text')).not.toContain('key');
});
