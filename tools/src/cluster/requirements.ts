import { existsSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';

/** Where the machines have their programs, and where the host has those that start a machine. */
export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export interface Host {
  readonly platform: string;
  readonly isRoot: boolean;
  readonly kernel: string;
  has(program: string): boolean;
}

/** Each with the Debian package that has it. */
const PROGRAMS = {
  'apt-get': 'apt',
  'dpkg-deb': 'dpkg',
  tar: 'tar',
  mount: 'mount',
  unshare: 'util-linux',
  nsenter: 'util-linux',
  pivot_root: 'util-linux',
};
const PROGRAMS_FOR_USERS = { newuidmap: 'uidmap', newgidmap: 'uidmap' };

/** What keeps this host from running the cluster, in one line. */
export function whatIsMissing(host: Host): string | undefined {
  if (host.platform !== 'linux-x64')
    return `real kubelets need Linux on x86-64, and this is ${host.platform}`;
  const [major = 0, minor = 0] = host.kernel.split('.').map(Number);
  if (major < 5 || (major === 5 && minor < 11))
    return `overlayfs in a user namespace needs Linux 5.11, and this is ${host.kernel}`;
  const missing = Object.entries({ ...PROGRAMS, ...(!host.isRoot && PROGRAMS_FOR_USERS) })
    .filter(([program]) => !host.has(program))
    .map(([program, source]) => `${program} (in Debian's ${source})`);
  return missing.length > 0 ? `this host lacks ${missing.join(', ')}` : undefined;
}

export function thisHost(): Host {
  return {
    platform: `${process.platform}-${process.arch}`,
    isRoot: process.getuid?.() === 0,
    kernel: release(),
    has: (program) => SYSTEM_PATH.split(':').some((folder) => existsSync(join(folder, program))),
  };
}
