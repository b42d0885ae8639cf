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

const shared = { ssr: { resolve: { conditions: ['@outtree/source', 'node'] } } };
const patient = {
  testTimeout: 180_000,
  hookTimeout: 180_000,
  expect: { poll: { timeout: 60_000, interval: 50 } },
};

export default defineConfig({
  test: {
    // Much of a server test is waiting, so one more worker than a small machine has cores.
    maxWorkers: 3,
    projects: [
      {
        ...shared,
        test: {
          name: 'unit',
          include: ['{packages/*,tools}/src/**/*.test.ts'],
          // Loading the clients anew for each file would take most of the run.
          isolate: false,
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
          name: 'shared-servers',
          include: ['packages/*/test/**/*.test.ts'],
          // Files that follow each other in a worker borrow the same etcd and API server.
          isolate: false,
          ...patient,
        },
      },
    ],
    sequence: { sequencer: LongestFirst },
  },
});
