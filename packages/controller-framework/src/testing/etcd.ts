import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from './free-port.js';
import type { RunningProcess } from './process.js';

const ATTEMPTS = 3;

type Launch = (args: readonly string[]) => RunningProcess;

export interface Etcd {
  readonly url: string;
  /** Copies its data, and gives a function that puts the copy back. Both restart it. */
  backUp(): Promise<Restore>;
}

/** `bumpBy` raises the revision and marks it compacted, as `etcdutl snapshot restore` can. */
export type Restore = (options?: { readonly bumpBy?: number }) => Promise<void>;

/** Resolves once it serves. Another process can take a port first, so it tries again. */
export async function startEtcd(launch: Launch, folder: string): Promise<Etcd> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await startOnFreePorts(launch, join(folder, `etcd-${attempt}`));
    } catch (error) {
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

async function startOnFreePorts(launch: Launch, data: string): Promise<Etcd> {
  const [url, peerUrl] = [
    `http://127.0.0.1:${await freePort()}`,
    `http://127.0.0.1:${await freePort()}`,
  ];
  const start = async (): Promise<RunningProcess> => {
    const etcd = launch([
      `--data-dir=${data}`,
      `--listen-client-urls=${url}`,
      `--advertise-client-urls=${url}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
      '--quota-backend-bytes=8589934592',
      '--unsafe-no-fsync',
    ]);
    try {
      await etcd.waitFor('it serves', () =>
        etcd.output().includes('ready to serve client requests'),
      );
    } catch (error) {
      await etcd.stop();
      throw error;
    }
    return etcd;
  };
  let running = await start();
  const copy = async (from: string, to: string): Promise<void> => {
    await running.stop('SIGTERM');
    rmSync(to, { recursive: true });
    cpSync(from, to, { recursive: true });
    running = await start();
  };
  return {
    url,
    async backUp() {
      const backup = mkdtempSync(`${data}-backup-`);
      await copy(data, backup);
      return async ({ bumpBy = 0 } = {}) => {
        await copy(backup, data);
        if (bumpBy > 0) await bump(url, bumpBy);
      };
    },
  };
}

async function bump(url: string, revisions: number): Promise<void> {
  let revision = '';
  for (let count = 0; count < revisions; count++) {
    const reply = await ask(url, 'put', { key: btoa('/bump') });
    ({ revision } = (reply as { header: { revision: string } }).header);
  }
  await ask(url, 'compaction', { revision });
}

async function ask(url: string, method: string, request: object): Promise<unknown> {
  const body = JSON.stringify(request);
  const response = await fetch(`${url}/v3/kv/${method}`, { method: 'POST', body });
  if (!response.ok) throw new Error(`etcd refused a ${method}: ${await response.text()}`);
  return response.json();
}

interface Entry {
  /** In base64, as etcd's JSON gateway has them. */
  readonly key: string;
  readonly value?: string;
  readonly mod_revision: string;
}

const OBJECTS = { key: btoa('/registry/'), range_end: btoa('/registry0') };
/** The most that etcd allows in one transaction. */
const CHANGES_AT_ONCE = 128;

/** Gives a function that undoes all later changes, past finalizers and admission. */
export async function rememberObjects(url: string): Promise<() => Promise<void>> {
  const read = async (options: object): Promise<Map<string, Entry>> => {
    const { kvs } = (await ask(url, 'range', { ...OBJECTS, ...options })) as { kvs: Entry[] };
    return new Map(kvs.map((entry) => [entry.key, entry]));
  };
  const then = await read({});
  return async () => {
    const now = await read({ keys_only: true });
    const changes = [...new Set([...now.keys(), ...then.keys()])].flatMap((key) => {
      const { value, mod_revision: revision } = then.get(key) ?? {};
      if (revision === now.get(key)?.mod_revision) return [];
      return value === undefined
        ? { request_delete_range: { key } }
        : { request_put: { key, value } };
    });
    while (changes.length > 0)
      await ask(url, 'txn', { success: changes.splice(0, CHANGES_AT_ONCE) });
  };
}
