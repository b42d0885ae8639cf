import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { waitFor } from './wait-for.js';

const CONTROL_PLANE = fileURLToPath(new URL('../../environment.yml', import.meta.url));
const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const INSTALL_TIMEOUT_MS = 30 * 60_000;

interface CondaEnvironment {
  readonly name: string;
  readonly dependencies: readonly string[];
}

/** The program in `KUBEBUILDER_ASSETS` or on PATH, or else the one that `pinnedProgram` gives. */
export async function findProgram(name: string, environmentFile = CONTROL_PLANE): Promise<string> {
  return onPath(name) ?? (await pinnedProgram(name, environmentFile));
}

/**
 * The program from a conda environment file, by default the one with etcd and Kubernetes. The
 * environment is installed on first use, in `$XDG_CACHE_HOME/outtree`.
 */
export async function pinnedProgram(
  name: string,
  environmentFile = CONTROL_PLANE,
): Promise<string> {
  const environment = parse(readFileSync(environmentFile, 'utf8')) as CondaEnvironment;
  const digest = createHash('sha256').update(environment.dependencies.join()).digest('hex');
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const prefix = join(cache, 'outtree', `${environment.name}-${digest.slice(0, 8)}`);
  const marker = join(prefix, '.installed');
  if (!existsSync(marker)) {
    await exclusively(`${prefix}.lock`, async () => {
      if (existsSync(marker)) return;
      await install(name, environment, prefix);
      await writeFile(marker, '');
    });
  }
  return join(prefix, 'bin', name);
}

function onPath(name: string): string | undefined {
  const { KUBEBUILDER_ASSETS = '', PATH = '' } = process.env;
  return [KUBEBUILDER_ASSETS, ...PATH.split(delimiter)]
    .filter(Boolean)
    .map((folder) => join(folder, name))
    .find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

async function install(
  wanted: string,
  { dependencies }: CondaEnvironment,
  prefix: string,
): Promise<void> {
  const packages = dependencies.join(' ');
  const installer = INSTALLERS.map(onPath).find(Boolean);
  if (!installer) {
    throw new Error(
      `${wanted} is not installed. Put one of ${INSTALLERS.join(', ')} on PATH, ` +
        `or the programs from these conda-forge packages: ${packages}`,
    );
  }
  process.stderr.write(`Installing ${packages} in ${prefix} with ${basename(installer)}...\n`);
  await rm(prefix, { recursive: true, force: true });
  const options = ['--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const child = spawn(installer, ['create', ...options, ...dependencies], {
    stdio: ['ignore', 2, 2],
  });
  const [code] = (await once(child, 'exit')) as [number | null];
  if (code !== 0) throw new Error(`${basename(installer)} could not install ${packages}`);
}

/** Test workers start together, and only one of them may install. */
async function exclusively(lock: string, work: () => Promise<void>): Promise<void> {
  await mkdir(dirname(lock), { recursive: true });
  await waitFor(`the installation that holds ${lock}`, () => tryLock(lock), {
    timeoutMs: INSTALL_TIMEOUT_MS,
  });
  try {
    await work();
  } finally {
    await rm(lock, { force: true });
  }
}

async function tryLock(lock: string): Promise<boolean> {
  try {
    await writeFile(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const holder = Number(await readFile(lock, 'utf8').catch(() => ''));
    if (holder && !isRunning(holder)) await rm(lock, { force: true });
    return false;
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
