// Usage: npm run parity -- [--release=1.31] [--shadow [--patience=60]] [SUITE [WORDS OF A SCENARIO'S NAME]]
import { parseArgs } from 'node:util';
import { mapConcurrently } from '@outtree/controller-framework';
import { RELEASES } from '../programs.js';
import { loadSuites } from './catalog.js';
import { Comparison } from './comparison.js';
import { RecordFile } from './records/file.js';
import { suitesOn } from './releases.js';
import { Shadowing } from './shadowing.js';

const { values, positionals } = parseArgs({
  options: {
    release: { type: 'string' },
    shadow: { type: 'boolean' },
    patience: { type: 'string', default: '60' },
  },
  allowPositionals: true,
});
const [wantedSuite, ...words] = positionals;
const { release } = values;
if (release !== undefined && !RELEASES.includes(release)) {
  console.error(`No such release. The releases are: ${RELEASES.join(', ')}`);
  process.exit(1);
}
const suites = await (release ? suitesOn(release, await loadSuites()) : loadSuites());
const chosen = [...suites]
  .filter(([name]) => wantedSuite === undefined || name === wantedSuite)
  .map(([name, suite]) => ({
    name,
    suite,
    scenarios: suite.scenarios.filter((each) => each.name.includes(words.join(' '))),
  }))
  .filter(({ scenarios }) => scenarios.length > 0);
if (chosen.length === 0) {
  console.error(`No such scenario. The suites are: ${[...suites.keys()].join(', ')}`);
  process.exit(1);
}

function report(title: string, lines: readonly string[]): void {
  console.log(`${lines.length === 0 ? 'same   ' : 'DIFFERS'} ${title}`);
  for (const line of lines) console.log(`        ${line}`);
  if (lines.length > 0) process.exitCode = 1;
}

type Chosen = (typeof chosen)[number];

async function compare({ name, suite, scenarios }: Chosen): Promise<void> {
  // A serial scenario's record rests on the scenarios before it.
  const isPart = scenarios.length < suite.scenarios.length;
  const file = suite.serial && isPart ? undefined : await RecordFile.of(name, suite);
  const comparison = await Comparison.start(suite, { file });
  try {
    await mapConcurrently(scenarios, suite.serial ? 1 : 5, async (scenario) =>
      report(`${name}: ${scenario.name}`, await comparison.run(scenario)),
    );
    report(`${name}: the stock RBAC allows every request`, await comparison.refusals());
    report(
      `${name}: ours would change nothing that upstream settled`,
      await comparison.handoverChanges(),
    );
  } finally {
    await comparison.stop();
  }
}

async function shadow({ name, suite, scenarios }: Chosen): Promise<void> {
  const shadowing = await Shadowing.start(suite, Number(values.patience));
  try {
    await mapConcurrently(scenarios, suite.serial ? 1 : 5, async (scenario) =>
      report(`${name}: ${scenario.name}`, await shadowing.run(scenario)),
    );
    report(`${name}: the shadow only reads`, await shadowing.trespasses());
    for (const [controller, count] of await shadowing.agreements())
      console.log(`agreed  ${name}: ${controller}, ${count} times`);
  } finally {
    await shadowing.stop();
  }
}

for (const each of chosen) await (values.shadow ? shadow(each) : compare(each));
