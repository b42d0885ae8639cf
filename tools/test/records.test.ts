import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ConfigMap, Secret } from '@outtree/controller-framework/kinds';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { Comparison } from '../src/parity/comparison.js';
import { RecordFile, type SuiteRecord } from '../src/parity/records/file.js';
import type { Scenario, Suite } from '../src/parity/suite.js';

/** What each playing writes, in the order in which they start. */
let outcomes: string[] = [];
let playings = 0;

const scenario: Scenario = {
  name: 'a token that expires in 2999',
  compare: [ConfigMap],
  async run({ client, namespace }) {
    const data = { outcome: outcomes[playings++] ?? 'usual' };
    await client.create(ConfigMap, { metadata: { namespace, name: 'result' }, data });
    await client.create(Secret, {
      metadata: { namespace: 'kube-system', name: 'bootstrap-token-aaaaaa' },
      type: 'bootstrap.kubernetes.io/token',
      stringData: { expiration: '2999-01-01T00:00:00Z' },
    });
  },
};
const suite: Suite = { manager: 'kcm', controllers: ['tokencleaner'], scenarios: [scenario] };

const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
const file = new RecordFile(join(folder, 'record'));
let record: SuiteRecord;

async function start() {
  const comparison = await Comparison.start(suite, { file, timeoutMs: 5000 });
  onTestFinished(() => comparison.stop());
  return comparison;
}

beforeAll(async () => {
  vi.stubEnv('OUTTREE_RECORD_AGAIN', '');
  const comparison = await Comparison.start(suite, { file });
  try {
    expect([...(await comparison.run(scenario)), ...(await comparison.handoverChanges())]).toEqual(
      [],
    );
    record = file.read()!;
  } finally {
    await comparison.stop();
  }
});
beforeEach(() => {
  playings = 0;
  file.write(record);
});
afterAll(() => rmSync(folder, { recursive: true }));

describe('with a record of upstream', () => {
  it("ours plans upstream's cluster, at the record's time", async () => {
    file.write({ ...record, settled: { ...record.settled, at: Date.UTC(3000) } });
    const comparison = await start();
    const changes = await comparison.handoverChanges();
    expect(changes).toEqual([expect.stringContaining('bootstrap-token-aaaaaa')]);
  });

  it('a difference fails unless upstream does the same, and ours plays once', async () => {
    outcomes = ['rare', 'usual'];
    expect((await (await start()).run(scenario)).join('\n')).toMatch(
      /upstream "usual"; ours "rare"[^]*played again[^]*upstream "usual"; ours "rare"/,
    );
    expect(playings).toBe(2);
    expect(file.read()).toBeDefined();
  });

  it('another outcome of upstream passes, and drops the record', async () => {
    outcomes = ['rare', 'rare'];
    expect(await (await start()).run(scenario)).toEqual([]);
    expect(playings).toBe(2);
    expect(file.read()).toBeUndefined();
  });
});
