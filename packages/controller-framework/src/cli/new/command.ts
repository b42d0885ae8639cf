import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { UsageError } from '../../support/errors.js';
import type { Subcommand } from '../subcommand.js';
import { namesOf, packageJsonOf, renamed, SETTINGS } from './project.js';

const PACKAGE = fileURLToPath(new URL('../../..', import.meta.url));
const TEMPLATE = join(PACKAGE, 'template');

export const scaffold: Subcommand = {
  usage: '[FOLDER [KIND.GROUP]]',
  summary:
    "Makes an operator of the folder's name, with a test and a Dockerfile, and installs its packages.",
  async run([given = '.', resource, ...surplus], { stdout }) {
    if (surplus.length > 0)
      throw new UsageError('name a folder and perhaps a kind, as in: new shop Website.example.com');
    const folder = resolve(given);
    const names = namesOf(basename(folder), resource);
    const files = new Map(Object.entries(SETTINGS));
    for (const name of await readdir(TEMPLATE))
      files.set(name, renamed(await readFile(join(TEMPLATE, name), 'utf8'), names));
    const taken = ['package.json', ...files.keys(), 'vendor'].filter((name) =>
      existsSync(join(folder, name)),
    );
    if (taken.length > 0)
      throw new UsageError(`${folder} already holds ${taken.join(', ')}; name another folder`);

    // The project keeps the very framework that made it, which may be in no registry.
    await mkdir(join(folder, 'vendor'), { recursive: true });
    const npm = (...args: string[]): Promise<{ stdout: string }> =>
      promisify(execFile)('npm', args, { cwd: folder });
    const packed = await npm('pack', '--loglevel=error', '--pack-destination=vendor', PACKAGE);
    files.set('package.json', packageJsonOf(names, `file:vendor/${packed.stdout.trim()}`));
    for (const [name, text] of files) await writeFile(join(folder, name), text);
    stdout(`Made ${folder}. Installing its packages.\n`);
    await npm('install', '--no-audit', '--no-fund');
    stdout('Run npm test there, and then edit operator.ts.\n');
  },
};
