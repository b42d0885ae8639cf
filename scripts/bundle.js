// Bundles each named package's src/main.ts. Unbundled, the Kubernetes and AWS clients
// take several times longer to load and hold several times the memory.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

for (const folder of process.argv.slice(2)) {
  const outdir = join(folder, 'bundle');
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: [join(folder, 'src/main.ts')],
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    conditions: ['@outtree/source', 'module'],
    mainFields: ['module', 'main'],
    logLevel: 'warning',
    // CommonJS dependencies require Node's own modules.
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  });
}
