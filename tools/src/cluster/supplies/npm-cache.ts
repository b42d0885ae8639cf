import { cp, readFile, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join, relative } from 'node:path';
import { packageFolders, ROOT } from '../../packaging/workspace.js';
import { findImageNode } from '../../programs.js';
import { run } from '../run.js';
import { cachedFolder } from './cache.js';

/**
 * A home folder with which the Dockerfile's `npm ci` needs no network. The image's own npm fills
 * its cache, from the user's registry.
 */
export async function prepareNpmHome(): Promise<string> {
  const node = await findImageNode();
  const lock = await readFile(join(ROOT, 'package-lock.json'), 'utf8');
  return cachedFolder('npm-home', [node, lock], async (home, scratch) => {
    const workspaces = [ROOT, join(ROOT, 'tools'), ...packageFolders()];
    const manifests = workspaces.map((folder) => relative(ROOT, join(folder, 'package.json')));
    for (const file of ['package-lock.json', ...manifests])
      await cp(join(ROOT, file), join(scratch, file));
    const env = {
      ...process.env,
      PATH: [dirname(node), process.env.PATH].join(delimiter),
      // The machine's settings, such as its proxy or authorities, lie beside the user's own npm.
      npm_config_globalconfig: (await run(['npm', 'config', 'get', 'globalconfig'])).trim(),
    };
    const npm = (...args: string[]): Promise<string> =>
      run(['npm', ...args], { cwd: scratch, env });
    await npm('ci', '--ignore-scripts', '--no-audit', `--cache=${join(home, '.npm')}`);
    // The cache's keys hold the registry's address.
    const registry = await npm('config', 'get', 'registry');
    await writeFile(join(home, '.npmrc'), `offline=true\nregistry=${registry}`);
  });
}
