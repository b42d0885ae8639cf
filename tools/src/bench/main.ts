// Usage: npm run bench -- [BENCHMARK...] [--runs=3] [--only=ours] [--nodes=N] [--deployments=N] ...
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { lookup, messageOf } from '@outtree/controller-framework';
import { coldStart, failover } from './at-scale.js';
import {
  type Benchmark,
  type Figures,
  percentile,
  type Size,
  type Subject,
  upTo,
  USUAL_SIZE,
} from './benchmark.js';
import { classic, newNodes, nlb, throttled } from './ccm.js';
import { steady, zoneLoss } from './everyday.js';
import { deployments, job, load } from './kcm.js';

function sized(benchmark: Benchmark, size: Partial<Size>): Benchmark {
  return { ...benchmark, size: { ...benchmark.size, ...size } };
}

const MANY_LOAD_BALANCERS = { services: 300, nodes: 100 };

const BENCHMARKS: Readonly<Record<string, Benchmark>> = {
  deployments: sized(deployments, { namespaces: 50 }),
  load,
  'default-rate': { ...sized(load, { qps: 0 }), subjects: ['upstream', 'ours'] },
  job,
  steady,
  'zone-loss': zoneLoss,
  'cold-start': coldStart,
  'cold-start-30k': sized(coldStart, { nodes: 1000, deployments: 1000 }),
  failover,
  classic,
  'classic-55': sized(classic, { services: 55 }),
  'classic-300': sized(classic, MANY_LOAD_BALANCERS),
  nlb,
  'nlb-300': sized(nlb, MANY_LOAD_BALANCERS),
  throttled,
  'new-nodes': newNodes,
};

function table(results: ReadonlyMap<Subject, readonly Figures[]>): string {
  const names = new Set([...results.values()].flat().flatMap((figures) => Object.keys(figures)));
  const show = (value: number): string =>
    Number.isNaN(value)
      ? ''
      : value >= 100
        ? value.toFixed(0)
        : String(Number(value.toPrecision(3)));
  const rows = [...names].map((name) => {
    const median = (subject: Subject): number =>
      percentile(results.get(subject)?.flatMap((figures) => figures[name] ?? []) ?? [], 0.5);
    return [
      name,
      ...[
        median('upstream'),
        median('ours'),
        median('ours') / median('upstream'),
        median('floor'),
        median('ours') / median('floor'),
      ].map(show),
    ];
  });
  const head = ['Median', 'Upstream', 'Ours', 'Ratio', 'Floor', 'Ours to the floor'];
  return [head, head.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

async function measure(
  name: string,
  benchmark: Benchmark,
  size: Size,
  runs: number,
  only: string | undefined,
): Promise<void> {
  const subjects = benchmark.subjects.filter(
    (subject) => only?.split(',').includes(subject) ?? true,
  );
  const results = new Map<Subject, Figures[]>(subjects.map((subject) => [subject, []]));
  await benchmark.stage(size, async (run) => {
    // In turn, so that a machine that slows down over time treats all alike.
    for (const number of upTo(runs)) {
      for (const [subject, figures] of results) {
        figures.push(await run(subject));
        console.error(`${name}, ${subject}, run ${number + 1}: ${JSON.stringify(figures.at(-1))}`);
      }
    }
  });
  console.log(`\n${benchmark.summary}: ${JSON.stringify(size)}\n\n${table(results)}`);
}

try {
  const options = Object.fromEntries(
    [...Object.keys(USUAL_SIZE), 'runs', 'only'].map((name) => [name, { type: 'string' } as const]),
  );
  const {
    values: { only, ...numbers },
    positionals,
  } = parseArgs({ options, allowPositionals: true });
  const bad = Object.keys(numbers).find((name) => !/^\d+$/.test(numbers[name] ?? ''));
  if (bad) throw new Error(`--${bad} takes a whole number`);
  const { runs = 3, ...given } = Object.fromEntries(
    Object.entries(numbers).map(([name, text]) => [name, Number(text)]),
  );
  const chosen = (positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)).map((name) => {
    const benchmark = lookup(BENCHMARKS, name);
    if (!benchmark)
      throw new Error(
        `no benchmark is named ${name}; there are: ${Object.keys(BENCHMARKS).join(', ')}`,
      );
    return [name, benchmark] as const;
  });
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));
  console.log(
    `${cpus().length} cores of ${cpus()[0]?.model ?? ''}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
  );
  for (const [name, benchmark] of chosen)
    await measure(name, benchmark, { ...USUAL_SIZE, ...benchmark.size, ...given }, runs, only);
} catch (error) {
  console.error(`bench: ${messageOf(error)}`);
  process.exit(1);
}
