// Runs inside the enclosure's network, for as long as the process that started it stays connected.
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
} from 'node:fs';
import type { Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '@outtree/controller-framework';
import { openToUser } from './access.js';
import { runChecks } from './checks/index.js';
import type { Enclosure } from './enclosure.js';
import { powerOffAll } from './machine.js';
import { startRealCluster } from './real-cluster.js';
import type { StandIns } from './supplies/stand-ins.js';

export interface Orders extends StandIns {
  readonly npmHome: string;
  readonly enclosure: Enclosure;
  readonly ours: boolean;
  /** The checks to run before ending, or all if it is empty. Without it, the cluster stays. */
  readonly checks: readonly string[] | undefined;
}

const folder = mkdtempSync(join(tmpdir(), 'outtree-cluster-'));
const disks = join(folder, 'disks');
const logs = join(folder, 'logs');
const files = join(folder, 'files');
let ending = false;
let codeWhenStopped = 130;

async function end(code: number, error?: unknown): Promise<void> {
  if (ending) return;
  ending = true;
  await powerOffAll();
  if (error) console.error(`cluster: ${messageOf(error)}${keepLogs()}`);
  process.exit(code);
}

/** Copies the logs out of the folder that is about to go, and says where to. */
function keepLogs(): string {
  if (!existsSync(logs) || readdirSync(logs).length === 0) return '';
  for (const machine of readdirSync(disks)) {
    const pods = join(disks, machine, 'var/log/pods');
    if (existsSync(pods)) cpSync(pods, join(logs, `${machine}-pods`), { recursive: true });
  }
  cpSync(logs, `${folder}-logs`, { recursive: true });
  return `\nThe logs are kept in ${folder}-logs.`;
}

async function drive({ enclosure, disk, checks, ...rest }: Orders, door: Server): Promise<void> {
  // Root of the enclosure must pass through to the disks, and nobody else may read anything.
  chmodSync(folder, 0o711);
  for (const part of [disks, logs, files]) mkdirSync(part, { mode: 0o700 });
  chownSync(disks, enclosure.rootId, enclosure.rootId);
  const site = { disks, logs, diskArchive: disk, becomeRoot: enclosure.becomeRoot };
  const cluster = await startRealCluster({ ...rest, folder: files, site }, console.log);
  if (checks) {
    await runChecks(cluster, checks);
    console.log('\nAll of it holds.');
    await end(0);
  } else {
    codeWhenStopped = 0;
    console.log(await openToUser(cluster, door, { enter: enclosure.enter, logs }));
  }
}

process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
for (const event of ['disconnect', 'SIGTERM']) process.on(event, () => void end(codeWhenStopped));
process.on('uncaughtException', (error) => void end(1, error));
// Ctrl-C may have come while the imports loaded.
if (!process.connected) await end(codeWhenStopped);
const [orders, door] = (await once(process, 'message')) as [Orders, Server];
await drive(orders, door).catch((error: unknown) => end(1, error));
