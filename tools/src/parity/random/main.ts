// Drives seeded sequences of changes to workloads through upstream and ours, and compares them.
//   npm run parity:random -- 1 200   runs the seeds 1 to 200
//   npm run parity:random -- 57      replays seed 57, and prints its changes
// To keep a seed that found a difference as a test, copy what it prints to fixtures/stories.ts.
import { mapConcurrently } from '@outtree/controller-framework';
import { Comparison } from '../comparison.js';
import { suite } from '../suites/workloads.js';
import { generateStory } from './generate.js';
import { randomScenario } from './scenario.js';

const AT_ONCE = 12;
const MAX_SEEDS = 100_000;

const args = process.argv.slice(2);
const [first = NaN, last = first] = args.map((text) =>
  /^\d{1,9}$/.test(text) ? Number(text) : NaN,
);
if (args.length > 2 || !(first <= last && last - first < MAX_SEEDS)) {
  console.error(`Give one seed, or the first and the last of at most ${MAX_SEEDS}, such as: 1 200`);
  process.exit(1);
}

const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);
const comparison = await Comparison.start({ ...suite, scenarios: [] });
try {
  const agreed = await mapConcurrently(seeds, AT_ONCE, async (seed) => {
    const lines = await comparison.run(randomScenario(seed));
    console.log(`${lines.length === 0 ? 'same   ' : 'DIFFERS'} seed ${seed}`);
    if (lines.length > 0 || seeds.length === 1)
      for (const line of [JSON.stringify(generateStory(seed)), ...lines])
        console.log(`        ${line}`);
    return lines.length === 0;
  });
  const objections = [...(await comparison.refusals()), ...(await comparison.handoverChanges())];
  for (const line of objections) console.log(`DIFFERS after a handover, or in RBAC: ${line}`);
  console.log(`${agreed.filter(Boolean).length} of ${seeds.length} seeds agree`);
  if (agreed.includes(false) || objections.length > 0) process.exitCode = 1;
} finally {
  await comparison.stop();
}
