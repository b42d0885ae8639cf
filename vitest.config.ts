import { defineConfig } from 'vitest/config';

const shared = { ssr: { resolve: { conditions: ['@outtree/source', 'node'] } } };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        ...shared,
        test: {
          name: 'unit',
          include: ['{packages/*,tools}/src/**/*.test.ts'],
          testTimeout: 30_000,
        },
      },
      {
        ...shared,
        test: {
          name: 'servers',
          include: ['{packages/*,tools}/test/**/*.test.ts', 'examples/**/*.test.ts'],
          globalSetup: 'scripts/bundle-before-tests.js',
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 60_000, interval: 50 } },
        },
      },
    ],
  },
});
