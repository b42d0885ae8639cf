import { expect, it } from 'vitest';
import { FakeClock } from '../testing/fake-clock.js';
import { Logger } from './logger.js';

function record(verbosity = 0) {
  const [clock, lines] = [new FakeClock(), [] as string[]];
  const write = (line: string) => void lines.push(line.replace(/^(.).*?\] /, '$1 ').trim());
  return {
    clock,
    lines,
    log: new Logger({ program: 'p', format: 'text', verbosity, clock, write }),
  };
}

it('logs the same error once a minute, with the number of repeats', () => {
  const { clock, lines, log } = record();
  for (let second = 0; second <= 120; second += 10) {
    log.with({ key: 'a' }).error(new Error('refused'), 'Failed', {}, { second });
    clock.advance(10_000);
  }
  expect(lines).toEqual([
    'E "Failed" key="a" err="refused" second=0',
    'E "Failed" key="a" err="refused" second=60 repeats=5',
    'E "Failed" key="a" err="refused" second=120 repeats=5',
  ]);
});

it.each<[string, (log: Logger) => void]>([
  ['cause', (log) => log.error('timed out', 'Failed', { key: 'a' })],
  ['message', (log) => log.error('refused', 'Gave up', { key: 'a' })],
  ['object', (log) => log.error('refused', 'Failed', { key: 'b' })],
  ['controller', (log) => log.with({ controller: 'c' }).error('refused', 'Failed', { key: 'a' })],
])('logs an error with another %s at once', (_name, logOther) => {
  const { lines, log } = record();
  log.error('refused', 'Failed', { key: 'a' });
  logOther(log);
  expect(lines).toHaveLength(2);
});

it('shows every repeat at -v=4', () => {
  const { lines, log } = record(4);
  for (const attempt of [1, 2]) log.error('refused', 'Failed', {}, { attempt });
  expect(lines).toEqual([
    'E "Failed" err="refused" attempt=1',
    'I "Failed" err="refused" attempt=2',
  ]);
});

it("adds the causes that an error's message does not quote", () => {
  const { lines, log } = record();
  const root = new Error('no route');
  const middle = new Error('cannot connect', { cause: root });
  root.cause = middle;
  log.error(new Error('cannot list: cannot connect', { cause: middle }), 'Failed');
  expect(lines).toEqual(['E "Failed" err="cannot list: cannot connect" causes="no route"']);
});

it('adds the stack of a bug, on the same line', () => {
  const { lines, log } = record();
  log.error(new TypeError('x is undefined'), 'Failed');
  expect(lines).toEqual([expect.stringMatching(/^E .* stack="TypeError.*logger\.test\.ts.*"$/)]);
});
