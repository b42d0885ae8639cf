import { join } from 'node:path';

/**
 * @param {string} folder
 * @returns {import('esbuild').BuildOptions}
 */
export function bundleOptions(folder) {
  return {
    entryPoints: [join(folder, 'src/main.ts')],
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    conditions: ['@outtree/source', 'module'],
    mainFields: ['module', 'main'],
    // The Kubernetes client's node-fetch loads Node's own, which prints a warning from Node 21 on.
    alias: { punycode: 'punycode/punycode.js' },
    logLevel: 'warning',
    // CommonJS dependencies require Node's own modules.
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  };
}
