// Usage: npm run mutate [-- FILE_OR_FOLDER...]
import { choose, filesOf, Refusal } from './choose.js';
import { CRITICAL, DECISIONS } from './decisions.js';
import { plant, read } from './mutants.js';
import { failures, report } from './report.js';
import { runBaseline, tryMutants } from './trials.js';

try {
  const critical = new Set(filesOf(CRITICAL));
  const modules = [...filesOf(DECISIONS), ...critical];
  const files = choose(modules, process.argv.slice(2), process.env.INIT_CWD ?? '.');
  const { coverage, testFiles } = await runBaseline(files);
  const planted = await plant(read(files));
  console.log(`Trying ${planted.mutants.length} mutants. Those that survive are listed.`);
  const caught = await tryMutants(planted, testFiles, critical);
  const results = { files, critical, mutants: planted.mutants, caught, coverage };
  console.log(report(results));
  const reasons = failures(results);
  for (const reason of reasons) console.error(reason);
  process.exitCode = reasons.length > 0 ? 1 : 0;
} catch (error) {
  if (!(error instanceof Refusal)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
