// Bundles each named package's src/entry.ts. Unbundled, the Kubernetes and AWS clients
// take several times longer to load and hold several times the memory.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleOptions } from './bundle-options.js';

for (const folder of process.argv.slice(2)) {
  const outdir = join(folder, 'bundle');
  rmSync(outdir, { recursive: true, force: true });
  await build({ ...bundleOptions(folder), outdir });
}
