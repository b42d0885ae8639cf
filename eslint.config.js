import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';
import { gateRules } from './scripts/lint-gate.js';
import { rooms } from './scripts/lint-rooms.js';

const mayImport = {
  'controller-framework': [],
  'cloud-provider-api': [],
  'csi-migration': [],
  'aws-provider': ['cloud-provider-api', 'csi-migration'],
  kcm: ['controller-framework', 'csi-migration', 'cloud-provider-api'],
  ccm: ['controller-framework', 'csi-migration', 'cloud-provider-api', 'aws-provider'],
  tools: ['*'],
};

export default defineConfig(
  { ignores: ['**/dist', '**/bundle', '**/bin', '.nx'] },
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: {
      parserOptions: { project: './tsconfig.json', tsconfigRootDir: import.meta.dirname },
    },
    plugins: { '@nx': /** @type {import('eslint').ESLint.Plugin} */ (/** @type {unknown} */ (nx)) },
    rules: {
      eqeqeq: 'error',
      'no-undef': 'off',
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@nx/enforce-module-boundaries': [
        'error',
        {
          depConstraints: Object.entries(mayImport).map(([sourceTag, allowed]) => ({
            sourceTag,
            onlyDependOnLibsWithTags: allowed,
            bannedExternalImports: ['aws-provider', 'tools'].includes(sourceTag)
              ? []
              : ['@aws-sdk/*'],
          })),
        },
      ],
    },
  },
  {
    files: ['**/src/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    // It becomes someone else's project, which knows the framework by its name.
    files: ['packages/controller-framework/template/**'],
    rules: { '@nx/enforce-module-boundaries': 'off' },
  },
  {
    files: ['packages/ccm/src/**'],
    ignores: ['packages/ccm/src/main.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { name: '@outtree/aws-provider', message: 'Only main.ts may name a provider.' },
      ],
    },
  },
  {
    files: ['**/*.test.ts', '**/test/**'],
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  rooms,
  gateRules,
);
