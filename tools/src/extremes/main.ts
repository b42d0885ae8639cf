// Usage: npm run extremes -- [FIRST_SEED [LAST_SEED]]
// A seed picks one of the shapes, in turn, with its size and the ends of its numbers.
import { parseArgs } from 'node:util';
import { messageOf } from '@outtree/controller-framework';
import { SHAPES } from './shapes/index.js';
import { Trial } from './trial.js';

const SHOWN_PROBLEMS = 5;
const SHOWN_CHARACTERS = 600;

async function runSeeds(trial: Trial, first: number, last: number): Promise<number> {
  // The garbage collector reads only metadata, and that of every kind.
  await trial.startManagers({ without: ['garbage-collector-controller'] });
  const unsampled = await trial.unsampled();
  if (unsampled.length > 0) throw new Error(`samples.ts lacks ${unsampled.join(', ')}`);
  await trial.startManagers();
  let failed = 0;
  for (let seed = first; seed <= last; seed++) {
    const shape = SHAPES[seed % SHAPES.length];
    if (!shape) continue;
    const { work, problems } = await trial.run(shape, seed);
    const costs = work.map(([size, seconds]) => `${size} in ${seconds.toFixed(2)} s`).join(', ');
    console.log(`${problems.length > 0 ? 'FAILED' : 'passed'} ${seed}: ${shape.name} (${costs})`);
    for (const problem of problems.slice(0, SHOWN_PROBLEMS))
      console.log(`    ${problem.slice(0, SHOWN_CHARACTERS)}`);
    if (problems.length === 0) continue;
    failed++;
    await trial.startManagers();
  }
  return failed;
}

try {
  const { positionals } = parseArgs({ allowPositionals: true });
  const [first = 0, last = positionals.length > 0 ? first : SHAPES.length - 1] =
    positionals.map(Number);
  if (positionals.length > 2 || !positionals.every((text) => /^\d+$/.test(text)) || last < first)
    throw new Error('give one seed, or the first and the last');
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));

  const trial = await Trial.start({ withCloud: true });
  const failed = await runSeeds(trial, first, last).finally(() => trial.stop());
  console.log(`${last - first + 1 - failed} seeds passed and ${failed} failed.`);
  process.exitCode = Number(failed > 0);
} catch (error) {
  console.error(`extremes: ${messageOf(error)}`);
  process.exit(1);
}
