import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * The kubeconfig reader imports the generated API clients and node-fetch for two methods that we
 * never call. They are 40% of a bundle, and all of it is loaded at each start.
 * @type {import('esbuild').Plugin}
 */
const withoutGeneratedClients = {
  name: 'without-generated-clients',
  setup(build) {
    build.onResolve({ filter: /^(node-fetch|\.\/gen\/index\.js)$/ }, ({ importer, path }) =>
      /client-node.dist.config\.js$/.test(importer) ? { path, namespace: 'unused' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'unused' }, () => ({
      contents: 'export let Headers, ServerConfiguration, createConfiguration;',
    }));
  },
};

/**
 * The AWS SDK writes the keys of its schemas as `[_constant]`. esbuild must keep whatever has a
 * computed key, so each start would compile and build the schemas of all of EC2's API.
 * @type {import('esbuild').Plugin}
 */
const withoutUnusedSchemas = {
  name: 'without-unused-schemas',
  setup(build) {
    build.onLoad({ filter: /@aws-sdk.client-.*schemas_\d+\.js$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const constants = source.matchAll(/^const (_\w+) = ("\w+");$/gm);
      const literals = new Map([...constants].map(([, name, text]) => [`[${name}]:`, `${text}:`]));
      return { contents: source.replace(/\[_\w+\]:/g, (key) => literals.get(key) ?? key) };
    });
  },
};

/**
 * @param {string} folder
 * @returns {import('esbuild').BuildOptions}
 */
export function bundleOptions(folder) {
  return {
    entryPoints: [join(folder, 'src/entry.ts')],
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    conditions: ['@outtree/source', 'module'],
    mainFields: ['module', 'main'],
    minifyWhitespace: true,
    plugins: [withoutGeneratedClients, withoutUnusedSchemas],
    logLevel: 'warning',
    // CommonJS dependencies require Node's own modules.
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  };
}
