import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, createReadStream, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { SYSTEM_PATH } from './requirements.js';
import { type Command, hasSpoken, run } from './run.js';

/** Where every machine sees the one folder that they share. */
export const SHARED = '/mnt/shared';

export const MACHINE_ENV = { PATH: SYSTEM_PATH, HOME: '/root' };

/** Runs as pid 1, and leaves none of the host's files in sight. It ends when its input does. */
const BOOT = `mount --bind "$0" "$0"
cd "$0"
mount -t proc none proc
mount -t sysfs none sys
mount -t cgroup2 -o ro none sys/fs/cgroup
mount -t tmpfs -o mode=755 none run
mount -t tmpfs -o mode=755 none dev
for device in null zero full random urandom tty; do
  touch dev/$device
  mount --bind /dev/$device dev/$device
done
ln -s /proc/self/fd dev/fd
mkdir -p .${SHARED} mnt/host
mount --bind ../shared .${SHARED}
pivot_root . mnt/host
hash -r
umount --lazy /mnt/host
mount --make-rshared /
echo
exec catatonit -- cat`;

/** Where machines are made. */
export interface Site {
  /** For their disks. Root of the enclosure owns it. */
  readonly disks: string;
  readonly logs: string;
  readonly diskArchive: string;
  readonly becomeRoot: Command;
}

const running = new Set<Machine>();

export async function powerOffAll(): Promise<void> {
  await Promise.all([...running].map((machine) => machine.powerOff()));
}

/** A disk of its own, and namespaces that make it seem a computer. */
export class Machine {
  readonly name: string;
  readonly #site: Site;
  readonly #disk: string;
  #power: { readonly unshare: ChildProcess; readonly pid: number } | undefined;

  private constructor(site: Site, name: string) {
    this.name = name;
    this.#site = site;
    this.#disk = join(site.disks, name);
  }

  static async create(site: Site, name: string): Promise<Machine> {
    const machine = new Machine(site, name);
    const script = 'mkdir -p "$0" "$0/../shared" && tar --extract --directory="$0"';
    await run(machine.#asRoot('sh', '-c', script, machine.#disk), {
      name: 'tar',
      env: MACHINE_ENV,
      input: createReadStream(site.diskArchive),
    });
    return machine;
  }

  /** The host's ID of its first process. */
  get pid(): number {
    if (!this.#power) throw new Error(`${this.name} is off`);
    return this.#power.pid;
  }

  /** Before a command, runs it on this machine. */
  get enter(): Command {
    const namespaces = ['--mount', '--net', '--pid', '--uts', '--ipc', '--cgroup'];
    return this.#asRoot('nsenter', `--target=${this.pid}`, ...namespaces);
  }

  /** Where the host sees a path of this machine. */
  hostPath(path: string): string {
    return `/proc/${this.pid}/root${path}`;
  }

  async powerOn({ ownNetwork }: { readonly ownNetwork: boolean }): Promise<void> {
    const namespaces = ['--mount', '--pid', '--uts', '--ipc', '--cgroup'];
    const options = [...namespaces, ...(ownNetwork ? ['--net'] : []), '--fork', '--kill-child'];
    const [program = '', ...args] = this.#asRoot(
      'unshare',
      ...options,
      'sh',
      '-ec',
      BOOT,
      this.#disk,
    );
    const unshare = spawn(program, args, { env: MACHINE_ENV });
    let complaint = '';
    unshare.stderr.on('data', (chunk) => (complaint += String(chunk)));
    if (!(await hasSpoken(unshare)))
      throw new Error(`this host cannot start a machine: ${complaint.split('\n')[0] ?? ''}`);
    const children = `/proc/${unshare.pid ?? ''}/task/${unshare.pid ?? ''}/children`;
    this.#power = { unshare, pid: Number(readFileSync(children, 'utf8')) };
    running.add(this);
  }

  /** Every process dies at once, with no signal that it could handle. The disk stays. */
  async powerOff(): Promise<void> {
    const power = this.#power;
    this.#power = undefined;
    running.delete(this);
    if (!power) return;
    const ended = once(power.unshare, 'close');
    power.unshare.stdin?.end();
    await ended;
  }

  /** Runs a bash script that fails with its first command that does. It gets `args` as $1 on. */
  run(script: string, args: readonly string[] = [], input?: string | Readable): Promise<string> {
    const bash = ['bash', '-eo', 'pipefail', '-c', script, 'bash', ...args];
    return run([...this.enter, ...bash], {
      env: MACHINE_ENV,
      input,
      name: `a command on ${this.name}`,
    });
  }

  async write(path: string, content: string): Promise<void> {
    await this.run('mkdir -p "${1%/*}"; cat > "$1"', [path], content);
  }

  /** Starts a script that runs until the power goes. */
  serve(service: string, script: string): void {
    const log = openSync(join(this.#site.logs, `${this.name}-${service}.log`), 'a');
    const [program = '', ...args] = this.enter;
    spawn(program, [...args, 'bash', '-c', script], {
      env: MACHINE_ENV,
      stdio: ['ignore', log, log],
    });
    closeSync(log);
  }

  #asRoot(...command: Command): Command {
    return [...this.#site.becomeRoot, ...command];
  }
}
