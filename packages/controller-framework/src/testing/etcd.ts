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
