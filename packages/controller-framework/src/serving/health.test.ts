import { expect, it } from 'vitest';
import { Pod } from '../kinds/core.js';
import { quietInstruments } from '../testing/connect.js';
import { FakeClock } from '../testing/fake-clock.js';
import { Health } from './health.js';

const controller = (name: string, problem?: string, ...watches: (string | undefined)[]) => ({
  name,
  problem,
  readiness: name === 'cloud' ? [['credentials', 'refused']] : [],
  cache: { requiredWatches: watches.map((each) => ({ kind: Pod, problem: each })) },
});
const lease = (name: string, isLeading: boolean, problem?: string) => ({
  name,
  isLeading,
  problem,
});
const healthOf = (controllers: object[], elections?: object[]) =>
  new Health(controllers as never, elections as never);

it.each([
  ['a stuck controller', [controller('a', 'stuck')], undefined, { a: 'stuck' }, {}],
  [
    'a check of its own',
    [controller('cloud')],
    undefined,
    { cloud: undefined },
    { credentials: 'refused' },
  ],
  [
    'one of three watches of a kind failing',
    [controller('a', undefined, undefined, 'refused'), controller('b', undefined, undefined)],
    undefined,
    { a: undefined, b: undefined },
    { 'watch-pods': 'refused' },
  ],
  [
    'the first Lease not won',
    [],
    [lease('a', false), lease('b', false, 'unread')],
    {},
    { 'lease-a': undefined },
  ],
  [
    'the first Lease won',
    [],
    [lease('a', true), lease('b', false, 'unread')],
    {},
    { 'lease-a': undefined, 'lease-b': 'unread' },
  ],
])('the checks with %s', (_, controllers, elections, live, onlyForReadiness) => {
  const { liveness, readiness } = healthOf(controllers, elections);
  expect(Object.fromEntries(liveness)).toStrictEqual(live);
  expect(Object.fromEntries(readiness)).toStrictEqual({ ...live, ...onlyForReadiness });
});

it('shows each check as a metric', async () => {
  const instruments = { ...quietInstruments(), clock: new FakeClock(0) };
  healthOf([controller('a', undefined, 'refused')]).report(instruments);
  expect((await instruments.metrics.render()).match(/^\w.*/gm)).toEqual([
    'kubernetes_healthcheck{name="a",type="livez"} 1',
    'kubernetes_healthcheck{name="a",type="readyz"} 1',
    'kubernetes_healthcheck{name="watch-pods",type="readyz"} 0',
  ]);
});

it('logs once when readiness is lost and once when it is back, until it is stopped', () => {
  const [clock, lines] = [new FakeClock(0), [] as string[]];
  const failing = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => controller(name));
  const instruments = quietInstruments((line) => lines.push(line.replace(/.*?\] /, '').trim()));
  const stop = healthOf([controller('well'), ...failing]).report({ ...instruments, clock });
  const pass = (problem?: string) => {
    for (const each of failing) each.problem = problem;
    clock.advance(5000);
    return lines.splice(0).join();
  };
  expect(['stuck', 'stuck', undefined, undefined].map(pass)).toEqual([
    '"Not ready" failing=6 parts=["a","b","c","d","e"] cause="stuck"',
    '',
    '"Ready"',
    '',
  ]);
  stop();
  expect(pass('stuck')).toBe('');
});
