import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { type Command, hasSpoken, run } from './run.js';

const ID_COUNT = 65_536;
/** Above the ranges that useradd and systemd give out. */
const FIRST_ID_FOR_ROOT = 2_000_000_000;

/**
 * The user namespace and the network namespace that hold the cluster. The network has no way out,
 * and root in there is never the host's root, so the kernel itself refuses a kubelet the host.
 */
export interface Enclosure {
  /** The ID of root in there, as a process that has entered sees it. */
  readonly rootId: number;
  /** Before a command, runs it in that network with the caller's own access to files. */
  readonly enter: Command;
  /** Before a command of a process that has entered, runs it as root in there. */
  readonly becomeRoot: Command;
}

/** It lasts until this process ends, and then until the last process in it does. */
export async function createEnclosure(): Promise<Enclosure> {
  const holder = spawn('unshare', ['--user', '--net', 'sh', '-c', 'echo; exec cat'], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  if (!(await hasSpoken(holder)))
    throw new Error('this host does not let you create a user namespace');

  const pid = String(holder.pid);
  const target = `--target=${pid}`;
  const { uid, gid } = userInfo();
  if (uid === 0) {
    for (const map of ['uid_map', 'gid_map'])
      writeFileSync(`/proc/${pid}/${map}`, `0 ${FIRST_ID_FOR_ROOT} ${ID_COUNT}`);
    return {
      rootId: FIRST_ID_FOR_ROOT,
      enter: ['nsenter', target, '--net'],
      becomeRoot: ['nsenter', target, '--user'],
    };
  }
  for (const [kind, ownId] of Object.entries({ uid, gid })) {
    const ranges = [0, ownId, 1, 1, firstSubordinateId(`/etc/sub${kind}`), ID_COUNT - 1];
    await run([`new${kind}map`, pid, ...ranges.map(String)]);
  }
  return { rootId: 0, enter: ['nsenter', target, '--net', '--user'], becomeRoot: [] };
}

function firstSubordinateId(file: string): number {
  const { uid, username } = userInfo();
  const range = readFileSync(file, 'utf8')
    .split('\n')
    .map((line) => line.split(':'))
    .find(([owner = '', , count]) => {
      return [username, String(uid)].includes(owner) && Number(count) >= ID_COUNT;
    });
  if (!range) throw new Error(`${file} has no range of ${ID_COUNT} IDs for ${username}`);
  return Number(range[1]);
}
