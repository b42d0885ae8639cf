import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { mkdir, mkdtemp, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

/** A folder in the user's cache that `fill` makes once for each set of inputs. */
export async function cachedFolder(
  name: string,
  inputs: readonly string[],
  fill: (folder: string, scratch: string) => Promise<unknown>,
): Promise<string> {
  const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'outtree');
  const digest = createHash('sha256').update(JSON.stringify(inputs)).digest('hex');
  const folder = join(cache, `${name}-${digest.slice(0, 8)}`);
  if (existsSync(folder)) return folder;

  console.log(`Preparing ${folder}`);
  await mkdir(cache, { recursive: true });
  const scratch = await mkdtemp(`${folder}.partial-`);
  const removeScratch = (): void =>
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  // Also after a failure, and after Ctrl-C.
  process.on('exit', removeScratch);
  const result = join(scratch, 'result');
  await mkdir(result);
  await fill(result, scratch);
  if (!existsSync(folder)) await rename(result, folder);
  removeScratch();
  return folder;
}
