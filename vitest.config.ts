import { devNull } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** The parity suites take longest by far, and vitest would judge their files by their size. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isParity = ({ moduleId }: TestSpecification): number =>
      Number(/\/parity[\w-]*\.test\.ts$/.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isParity(b) - isParity(a));
  }
}

// A command without --kubeconfig would find the developer's own cluster, or that of CI's pod.
// Every worker and child process inherits this, and a set KUBECONFIG hides ~/.kube/config.
process.env.KUBECONFIG = devNull;
delete process.env.KUBERNETES_SERVICE_HOST;

const shared = { ssr: { resolve: { conditions: ['@outtree/source', 'node'] } } };
// Loading the clients anew for each file would take much of the run.
const isolate = false;
const patient = {
  isolate,
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
};

export default defineConfig({
  test: {
    // Much of a server test is waiting, so twice as many workers as a small machine has cores.
    maxWorkers: 4,
    projects: [
      {
        ...shared,
        test: {
          name: 'unit',
          include: ['{packages/*,tools}/src/**/*.test.ts'],
          isolate,
          testTimeout: 60_000,
        },
      },
      {
        ...shared,
        test: {
          name: 'servers',
          include: ['tools/test/**/*.test.ts', 'examples/**/*.test.ts'],
          globalSetup: 'scripts/bundle-before-tests.js',
          ...patient,
        },
      },
      {
        ...shared,
        test: {
          // Its workers lend their API servers from file to file, and end them with the project.
          name: 'shared-servers',
          include: ['packages/*/test/**/*.test.ts'],
          ...patient,
        },
      },
    ],
    sequence: { sequencer: LongestFirst },
  },
});
