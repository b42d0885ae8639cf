import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, expect, it } from 'vitest';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the build's scripts are in no project
import { bundleOptions } from '../../scripts/bundle-options.js';
import { SHAPES } from '../src/extremes/shapes/index.js';
import { Trial } from '../src/extremes/trial.js';

let trial: Trial;

beforeAll(async () => {
  trial = await Trial.start({ withCloud: false });
  return () => trial.stop();
});

const problemsOf = async (name: string) =>
  (
    await trial.run(
      SHAPES.find((shape) => shape.name === name)!,
      1,
    )
  ).problems;

it('has a sample of every kind that kcm reads', async () => {
  await trial.startManagers({ without: ['garbage-collector-controller'] });
  expect(await trial.unsampled()).toEqual([]);
});

it.each([
  'a Service that targets many named ports',
  'a pod that names many Secrets',
  'a ReplicaSet with a long revision history',
  'claims and volumes with the ends of quantity',
])('handles %s', async (name) => {
  expect(await problemsOf(name)).toEqual([]);
});

it('finds a quadratic step', async () => {
  const line = 'tolerations: spec.tolerations,';
  const planted =
    'tolerations: spec.tolerations?.filter((_, __, all) => !all.some((b) => b.key.endsWith("."))),';
  const outdir = join(trial.folder, 'planted');
  await build({
    ...bundleOptions('packages/kcm'),
    outdir,
    outExtension: { '.js': '.mjs' },
    plugins: [
      ...bundleOptions('packages/kcm').plugins!,
      {
        name: 'planted',
        setup: (bundler) =>
          bundler.onLoad({ filter: /views.pods\.ts$/ }, ({ path }) => ({
            contents: readFileSync(path, 'utf8').replace(line, planted),
            loader: 'ts',
          })),
      },
    ],
  });
  await trial.startManagers({ script: join(outdir, 'entry.mjs') });
  expect(await problemsOf('a pod with many tolerations')).toEqual([
    // On a slow machine the step outlasts the wait for the bystander.
    expect.stringMatching(/passed its budget|waiting for a bystander's pod/),
  ]);
});
