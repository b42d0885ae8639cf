import { expect, it } from 'vitest';
import { HeldChange } from '../support/errors.js';
import type { KubeObject } from '../values/object.js';
import { ReconcileError } from './outcome.js';
import { type Ending, type Status, statusAfter } from './status-report.js';

const object = { metadata: { generation: 3 } } as KubeObject;
const after = (ending: Partial<Ending>, stored?: Status) =>
  statusAfter(object, stored, { fields: [], waits: [], isUndecided: false, ...ending }, 0);
const condition = (type: string, status: string) => ({
  type,
  status,
  reason: 'Earlier',
  message: '',
  lastTransitionTime: 'then',
});
const stalled = {
  observedGeneration: 2,
  conditions: [
    condition('Ready', 'False'),
    condition('Stalled', 'True'),
    condition('Theirs', 'True'),
  ],
};
const fails = (error: unknown) => ({ failure: { error } });

it.each<[Partial<Ending>, string[]]>([
  [{}, ['Ready True Reconciled  new', 'Theirs True Earlier  then']],
  [
    fails(new Error('broke')),
    ['Ready False ReconcileFailed broke then', 'Theirs True Earlier  then'],
  ],
  [
    fails(new HeldChange('held')),
    ['Ready False ChangeHeld held then', 'Theirs True Earlier  then'],
  ],
  [
    fails(new ReconcileError('Down', 'later')),
    ['Ready False Down later then', 'Theirs True Earlier  then'],
  ],
  [
    fails(new ReconcileError('Bad', 'edit', { terminal: true })),
    ['Ready False Bad edit then', 'Stalled True Bad edit then', 'Theirs True Earlier  then'],
  ],
  [
    {
      waits: [
        { reason: 'B', message: 'b' },
        { reason: 'A', message: 'a' },
      ],
    },
    ['Ready False A a; b then', 'Theirs True Earlier  then'],
  ],
  [
    {
      fields: [{ conditions: [{ type: 'Theirs', status: 'False', reason: 'Set', message: 'm' }] }],
    },
    ['Ready True Reconciled  new', 'Theirs False Set m new'],
  ],
])('case %#', (ending, conditions) => {
  const status = after(ending, stalled);
  expect(status.observedGeneration).toBe(3);
  expect(
    status.conditions!.map((each) =>
      [
        each.type,
        each.status,
        each.reason,
        each.message,
        each.lastTransitionTime === 'then' ? 'then' : 'new',
      ].join(' '),
    ),
  ).toEqual(conditions);
});

it('keeps only the fields after a lost race', () => {
  const ending = {
    ...fails(new Error('conflict')),
    isUndecided: true,
    fields: [{ id: 1 } as Status],
  };
  expect([after(ending, stalled), after(ending)]).toEqual([{ ...stalled, id: 1 }, { id: 1 }]);
});

it('keeps a field that is not set, removes one that is unset, and cuts a long message', () => {
  const status = after(
    { fields: [{ b: 2, c: 2 }, { c: undefined }] as Status[], ...fails('x'.repeat(9000)) },
    { a: 1, b: 1, c: 1 } as Status,
  );
  expect(status).toEqual({
    a: 1,
    b: 2,
    observedGeneration: 3,
    conditions: [expect.objectContaining({ message: 'x'.repeat(2000), observedGeneration: 3 })],
  });
});
