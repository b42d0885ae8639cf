import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ReplicaSet } from '@outtree/controller-framework/kinds';
import { build, type Plugin } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the build's scripts are in no project
import { bundleOptions } from '../../scripts/bundle-options.js';
import { scheduleFor } from '../src/faults/schedule.js';
import { Trial } from '../src/faults/trial.js';
import { createWorkload, editSpec, untilStatus } from '../src/parity/fixtures/workloads.js';
import type { Scenario } from '../src/parity/suite.js';
import { suite as workloads } from '../src/parity/suites/workloads.js';

const TIMEOUT = { timeout: 400_000 };

const threeReplicas: Scenario = {
  name: 'three replicas',
  compare: [ReplicaSet],
  async run(world) {
    await createWorkload(world, ReplicaSet, { replicas: 3 });
    await untilStatus(world, ReplicaSet, { replicas: 3, readyReplicas: 3 });
    await editSpec(world, ReplicaSet, { replicas: 2 });
    await untilStatus(world, ReplicaSet, { replicas: 2, readyReplicas: 2 });
  },
};

/** kcm with lines of its source replaced, so that the product needs no switch for its safety. */
async function crippledKcm(edits: Record<string, [line: string, replacement: string]>) {
  const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await build({
    ...bundleOptions('packages/kcm'),
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    plugins: Object.entries(edits).map<Plugin>(([file, [line, replacement]]) => ({
      name: file,
      setup: (bundler) =>
        bundler.onLoad({ filter: new RegExp(`${file}$`) }, ({ path }) => {
          const source = readFileSync(path, 'utf8');
          expect(source).toContain(line);
          return { contents: source.replace(line, replacement), loader: 'ts' };
        }),
    })),
  });
  return join(folder, 'entry.mjs');
}

it('holds under a few seeded schedules', TIMEOUT, async () => {
  const trial = await Trial.start(workloads);
  onTestFinished(() => trial.stop());
  const verdicts = await Promise.all(
    [0, 5, 10, 15, 20, 25].map((seed) => trial.run(workloads.scenarios[seed]!, scheduleFor(seed))),
  );
  expect(verdicts.flatMap(({ struck }) => struck).length).toBeGreaterThan(12);
  expect([...verdicts.flatMap(({ problems }) => problems), ...trial.violations()]).toEqual([]);
});

it('finds a build without read-your-writes and without the UID precondition', TIMEOUT, async () => {
  const script = await crippledKcm({
    'runtime/runner.ts': ['for (const shown of unseenWrites) await shown;', ''],
    'client/client.ts': ['preconditions: preconditions(target, ifUnchanged),', ''],
  });
  const trial = await Trial.start(workloads, { script });
  onTestFinished(() => trial.stop());
  await trial.run(threeReplicas, [
    { atWrite: 2, name: 'hold a watch', ms: 3000 },
    { atWrite: 3, name: 'answer 409', ms: 0 },
  ]);
  expect(trial.violations().join('\n')).toMatch(/named no UID[^]*never wanted more than 3/);
});
