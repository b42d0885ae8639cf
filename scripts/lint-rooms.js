import { defineConfig } from 'eslint/config';

/** The framework's folders from the top down. Each may import only from a later row. */
const STOREYS = [
  ['testing', 'cli'],
  ['program'],
  ['manifests'],
  ['webhooks'],
  ['serving', 'election', 'explain'],
  ['manager'],
  ['runtime'],
  ['shadow'],
  ['changes'],
  ['cache'],
  ['client', 'resources'],
  ['kinds', 'flags'],
  ['support'],
  ['values'],
];

export const rooms = defineConfig(
  STOREYS.flatMap((storey, depth) =>
    storey.map((room) => {
      const barred = STOREYS.slice(0, depth + 1)
        .flat()
        .filter((other) => other !== room);
      const regex = `^(\\.\\./)+(${[...barred, 'index', 'component'].join('|')})[/.]`;
      const message = `${room} may import only from the folders below it.`;
      return {
        files: [`packages/controller-framework/src/${room}/**`],
        ignores: ['**/*.test.ts'],
        rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] },
      };
    }),
  ),
);
