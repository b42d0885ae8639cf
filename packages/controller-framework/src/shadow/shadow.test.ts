import { expect, it } from 'vitest';
import { Logger } from '../support/logger.js';
import { Metrics } from '../support/metrics.js';
import { FakeClock } from '../testing/fake-clock.js';
import { Shadow } from './shadow.js';

/** What one reconcile found, at this second. Each wish is an action, and then its marks. */
type Step = [
  second: number,
  wishes: string[],
  rest?: { overtaken?: string[]; fails?: true; refusal?: string },
];

async function play(steps: Step[]) {
  const clock = new FakeClock(0);
  const lines: string[] = [];
  const log = new Logger({
    program: 't',
    format: 'json',
    verbosity: 0,
    clock,
    write: (line) => lines.push(line),
  });
  const metrics = new Metrics();
  const shadow = new Shadow(60_000, { clock, log, metrics });
  shadow.begin(['busy', 'idle']);
  for (const [second, wishes, { overtaken = [], fails, refusal } = {}] of steps) {
    clock.advance(second * 1000 - clock.monotonic());
    await shadow.note(
      { controller: 'busy', queue: 'q', key: 'k' },
      {
        wishes: wishes.map((text) => {
          const [action, ...marks] = text.split(' ') as ['create'];
          return {
            id: action,
            marks,
            reason: 'Why',
            change: { action, resource: 'Pod', name: 'a/b' },
          };
        }),
        overtaken: new Set(overtaken),
        isComplete: !fails,
        refusal: () => Promise.resolve(refusal),
      },
    );
  }
  return { shadow, clock, lines, metrics };
}

const OLD: Step[] = [
  [0, ['update a']],
  [60, ['update a']],
];

it.each<[string, Step[], object]>([
  [
    'a change that is made in time',
    [
      [0, ['update a']],
      [59, []],
    ],
    { agreed: 1 },
  ],
  ['one that the live manager made first', [[0, [], { overtaken: ['update'] }]], { agreed: 1 }],
  [
    'both, for one change',
    [
      [0, ['update a']],
      [1, [], { overtaken: ['update'] }],
    ],
    { agreed: 1 },
  ],
  [
    'one that has time left',
    [
      [0, ['update a']],
      [59, ['update a']],
    ],
    { pending: 1 },
  ],
  ['one that is still wanted', OLD, { ages: [60] }],
  [
    'a busy object',
    [
      [0, ['update a']],
      [60, ['update b']],
    ],
    { pending: 1 },
  ],
  [
    'one field of a busy object',
    [
      [0, ['update a b']],
      [70, ['update c a']],
    ],
    { ages: [70] },
  ],
  [
    'one that was not wanted in between',
    [
      [0, ['update a']],
      [30, []],
      [60, ['update a']],
    ],
    { agreed: 1, pending: 1 },
  ],
  [
    'a failed reconcile',
    [
      [0, ['update a']],
      [1, [], { fails: true }],
    ],
    {},
  ],
  ['a disagreement that ends', [...OLD, [61, [], { overtaken: ['update'] }]], { ended: 1 }],
  [
    'the oldest first',
    [
      [0, ['delete a']],
      [5, ['update a', 'delete a']],
      [70, ['update a', 'delete a']],
    ],
    { ages: [70, 65] },
  ],
  [
    'a create that is refused to both',
    [
      [0, ['create a']],
      [60, ['create a'], { refusal: 'quota' }],
    ],
    { refused: ['quota'] },
  ],
  [
    'an update beside such a refusal',
    [
      [0, ['update a']],
      [60, ['update a'], { refusal: 'quota' }],
    ],
    { ages: [60] },
  ],
])('judges %s', async (_, steps, expected) => {
  const { report } = (await play(steps)).shadow;
  expect({
    agreed: report.agreements.busy,
    pending: report.pending,
    ages: report.disagreements.map(({ ageSeconds }) => ageSeconds),
    ended: report.ended.length,
    refused: report.refused.map(({ refusal }) => refusal),
  }).toEqual({ agreed: 0, pending: 0, ages: [], ended: 0, refused: [], ...expected });
  expect(report.untried).toEqual(['idle']);
});

it('leaves a controller untried while its reconciles want nothing', async () => {
  expect((await play([[0, []]])).shadow.report.untried).toEqual(['busy', 'idle']);
});

it('needs a reconcile, and not just time, for a disagreement', async () => {
  const { shadow, clock } = await play([[0, ['update a']]]);
  clock.advance(600_000);
  expect(shadow.report).toMatchObject({ disagreements: [], pending: 1 });
});

it('logs and counts a disagreement once, and sums it up', async () => {
  const { shadow, lines, metrics } = await play([...OLD, [90, ['update a']]]);
  shadow.summarize();
  expect(lines.map((line) => JSON.parse(line) as unknown)).toMatchObject([
    {
      msg: 'Disagreement',
      controller: 'busy',
      action: 'update',
      object: 'Pod a/b',
      reason: 'Why',
      age: '1m0s',
    },
    { msg: 'Still in disagreement', age: '1m30s' },
    { msg: 'Summary of the shadow', disagreements: 1, ended: 0, agreements: 0, untried: ['idle'] },
  ]);
  const page = await metrics.render();
  for (const name of ['shadow_disagreements', 'shadow_disagreements_total'])
    expect(page).toContain(`${name}{controller="busy",reason="Why"} 1\n`);
  expect(page).toContain('shadow_agreements_total{controller="idle"} 0\n');
});

it('keeps the latest hundred that have ended, and counts them all', async () => {
  const rounds = Array.from({ length: 101 }, (_, round): Step[] => [
    [round * 100, ['update a']],
    [round * 100 + 60, ['update a']],
    [round * 100 + 70, []],
  ]);
  const { shadow, lines } = await play(rounds.flat());
  expect(shadow.report.ended).toHaveLength(100);
  expect(shadow.report.ended[0]).toMatchObject({ age: '1m10s', endedAt: '1970-01-01T02:47:50Z' });
  shadow.summarize();
  expect(lines.at(-1)).toContain('"ended":101');
});

it('forgets what it wanted, and keeps its counts, when the controllers start anew', async () => {
  const { shadow } = await play([[0, [], { overtaken: ['delete'] }], ...OLD]);
  shadow.begin(['busy']);
  expect(shadow.report).toMatchObject({
    disagreements: [],
    ended: [{ reason: 'Why' }],
    agreements: { busy: 1 },
  });
});
