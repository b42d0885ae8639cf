import { expect, test } from 'vitest';
import { conformanceChecks, type TestCloud } from '../src/conformance/index.js';
import { callBugs } from './bugs/calls.js';
import { loadBalancerBugs } from './bugs/load-balancers.js';
import { machineBugs } from './bugs/machines.js';
import { otherBugs } from './bugs/others.js';
import { broken, none } from './bugs/planting.js';
import { memoryCloud } from './memory-cloud.js';

const BUGS = [...callBugs, ...machineBugs, ...loadBalancerBugs, ...otherBugs];

const sound = memoryCloud();
const namesOf = (checks: readonly { name: string }[]) => checks.map(({ name }) => name);
const allNames = namesOf(await conformanceChecks(sound.hooked));

/** Runs the checks whose names match, and resolves to the failure of each, or to `passed`. */
async function outcomesOf(cloud: TestCloud, which = /./, timeoutMs?: number) {
  const outcomes: [name: string, outcome: string][] = [];
  for (const { name, run } of await conformanceChecks(cloud, { timeoutMs }))
    if (which.test(name)) outcomes.push([name, await run().then(() => 'passed', String)]);
  return outcomes;
}

const failuresOf = async (cloud: TestCloud) =>
  (await outcomesOf(cloud)).filter(([, outcome]) => outcome !== 'passed');

test.each(['plain', 'hooked'] as const)('a sound provider passes on the %s cloud', async (kind) => {
  expect(await failuresOf(sound[kind])).toEqual([]);
});

test.each(BUGS)('a provider fails that %s', async (_, plant, caughtBy) => {
  const { plain, hooked } = memoryCloud(plant);
  // Only the time limit ends a provider that hangs.
  const timeoutMs = caughtBy.source.includes('hangs') ? 20 : undefined;
  const outcomes = await outcomesOf(hooked, caughtBy, timeoutMs);
  expect(outcomes).not.toEqual([]);
  if (!timeoutMs) outcomes.push(...(await outcomesOf(plain, caughtBy)));
  expect(outcomes.filter(([, outcome]) => outcome === 'passed')).toEqual([]);
});

test('every check has a name of its own, and is shown to catch some bug', () => {
  expect([...new Set(allNames)]).toEqual(allNames);
  expect(allNames.filter((name) => !BUGS.some(([, , caught]) => caught.test(name)))).toEqual([]);
});

test('says which checks it skips for lack of a hook, and which hook', async () => {
  const checks = await conformanceChecks(sound.plain);
  expect(namesOf([...checks, ...checks.skipped]).sort()).toEqual(allNames.toSorted());
  expect(new Set(checks.skipped.map(({ reason }) => reason.split(' has no ')[1]))).toEqual(
    new Set(
      Object.keys(sound.hooked).filter((key) => !(key in sound.plain) && key !== 'shortenPages'),
    ),
  );
});

test('skips the checks of an ignored field', async () => {
  const { skipped } = await conformanceChecks({ ...sound.hooked, ignoredFields: ['ipFamilies'] });
  expect(skipped).toEqual([
    {
      name: 'loadBalancers: ensure heeds an edit of the IP families',
      reason: 'ignoredFields has ipFamilies',
    },
  ]);
});

test('a provider that heeds only ports and Nodes passes, until its test cloud asks for more', async () => {
  const { plain } = memoryCloud(
    broken('loadBalancers', (good) => ({
      ensure: ({ metadata, spec }, nodes, call) =>
        good.ensure(
          { metadata: { ...metadata, annotations: {} }, spec: { ports: spec?.ports } },
          nodes,
          call,
        ),
    })),
  );
  const name = 'loadBalancers: ensure heeds an edit of the source ranges';
  expect(await failuresOf(plain)).toEqual([]);
  expect(namesOf((await conformanceChecks(plain)).skipped)).toContain(name);
  expect(await outcomesOf({ ...plain, ignoredFields: [] }, new RegExp(name))).toEqual([
    [
      name,
      expect.stringContaining("put loadBalancerSourceRanges in the test cloud's ignoredFields"),
    ],
  ]);
});

test('checks only the capabilities that a provider has, and refuses one with none', async () => {
  const checks = await conformanceChecks(
    memoryCloud(undefined, ({ routes }) => ({ routes })).hooked,
  );
  expect(namesOf(checks)).toEqual(allNames.filter((name) => name.startsWith('routes:')));
  const { plain } = memoryCloud(undefined, () => ({}));
  await expect(conformanceChecks(plain)).rejects.toThrow('no capability');
});

test('closes every provider that it starts, also when a check fails', async () => {
  let open = 0;
  const { hooked } = memoryCloud(undefined, ({ routes }) => {
    open++;
    return { routes: { ...routes, list: none }, close: () => open-- };
  });
  expect(await failuresOf(hooked)).not.toEqual([]);
  expect(open).toBe(0);
});
