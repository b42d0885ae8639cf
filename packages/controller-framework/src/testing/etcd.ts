import { join } from 'node:path';
import { freePort } from './free-port.js';
import type { RunningProcess } from './process.js';

const ATTEMPTS = 3;

/** Resolves to its URL once it serves. Another process can take a port first, so it tries again. */
export async function startEtcd(
  launch: (args: readonly string[]) => RunningProcess,
  folder: string,
): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const [url, peerUrl] = [
      `http://127.0.0.1:${await freePort()}`,
      `http://127.0.0.1:${await freePort()}`,
    ];
    const etcd = launch([
      `--data-dir=${join(folder, `etcd-${attempt}`)}`,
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
      return url;
    } catch (error) {
      await etcd.stop();
      if (attempt === ATTEMPTS) throw error;
    }
  }
}

interface Entry {
  /** In base64, as etcd's JSON gateway has them. */
  readonly key: string;
  readonly value: string;
}

const OBJECTS = { key: btoa('/registry/'), range_end: btoa('/registry0') };
/** The most that etcd allows in one transaction. */
const CHANGES_AT_ONCE = 128;

/** Gives a function that undoes all later changes, past finalizers and admission. */
export async function rememberObjects(url: string): Promise<() => Promise<void>> {
  const ask = async (method: string, request: object): Promise<unknown> => {
    const body = JSON.stringify(request);
    const response = await fetch(`${url}/v3/kv/${method}`, { method: 'POST', body });
    if (!response.ok) throw new Error(`etcd refused a ${method}: ${await response.text()}`);
    return response.json();
  };
  const read = async (): Promise<Map<string, string>> => {
    const { kvs } = (await ask('range', OBJECTS)) as { kvs: Entry[] };
    return new Map(kvs.map(({ key, value }) => [key, value]));
  };
  const then = await read();
  return async () => {
    const now = await read();
    const changes = [...new Set([...now.keys(), ...then.keys()])].flatMap((key) => {
      const value = then.get(key);
      if (value === now.get(key)) return [];
      return value === undefined
        ? { request_delete_range: { key } }
        : { request_put: { key, value } };
    });
    while (changes.length > 0) await ask('txn', { success: changes.splice(0, CHANGES_AT_ONCE) });
  };
}
