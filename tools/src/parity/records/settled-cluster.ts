import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plan } from '@outtree/controller-framework';
import type { Side } from '../side.js';

/** In base64, as etcd's JSON gateway has them. A range from and to the zero byte is every key. */
const EVERY_KEY = { key: 'AA==', range_end: 'AA==' };
/** etcd allows 128 in a transaction, and 1.5 MiB. */
const PUTS_AT_ONCE = 32;

/** All that a plan of a cluster depends on. */
export interface SettledCluster {
  readonly entries: readonly { readonly key: string; readonly value: string }[];
  readonly rootCa: string;
  readonly flags: readonly string[];
  readonly at: number;
}

export async function saveCluster(side: Side): Promise<SettledCluster> {
  const { kvs } = (await askEtcd(side, 'range', EVERY_KEY)) as { kvs: SettledCluster['entries'] };
  return {
    entries: kvs.map(({ key, value }) => ({ key, value })),
    rootCa: readFileSync(side.stage.cluster.caFile, 'utf8'),
    flags: side.extraFlags,
    at: Date.now(),
  };
}

/**
 * Replaces all that the side's cluster holds, and gives a way to plan it. Leases, deadlines and
 * schedules must not have aged, so the plan's clock is set back to when the cluster was saved.
 */
export async function restoreCluster(
  side: Side,
  { entries, rootCa, flags, at }: SettledCluster,
): Promise<() => Promise<Plan>> {
  const { cluster } = side.stage;
  await side.freeze();
  await cluster.restartApiServer(async () => {
    await askEtcd(side, 'deleterange', EVERY_KEY);
    for (let start = 0; start < entries.length; start += PUTS_AT_ONCE) {
      const puts = entries.slice(start, start + PUTS_AT_ONCE);
      await askEtcd(side, 'txn', { success: puts.map((entry) => ({ request_put: entry })) });
    }
  });
  const caFile = join(cluster.folder, 'settled-ca.crt');
  writeFileSync(caFile, rootCa);
  return () => side.plan({ flags: [`--root-ca-file=${caFile}`, ...flags], at });
}

async function askEtcd({ stage }: Side, method: string, request: object): Promise<unknown> {
  const response = await fetch(`${stage.cluster.etcdUrl}/v3/kv/${method}`, {
    method: 'POST',
    body: JSON.stringify(request),
  });
  if (!response.ok) throw new Error(`etcd refused a ${method}: ${await response.text()}`);
  return response.json();
}
