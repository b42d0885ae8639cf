import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { RecordFile, type SuiteRecord } from './file.js';
import { sourcesOf } from './key.js';

describe("a record's key", () => {
  const paths = [...sourcesOf('batch').keys()];

  it.each([
    'tools/src/parity/suites/batch.ts',
    'tools/src/parity/fixtures/jobs.ts',
    'tools/src/parity/fixtures/workloads.ts',
    'tools/src/parity/normalise.ts',
    'tools/src/parity/times.ts',
    'tools/src/parity/world.ts',
    'tools/src/parity/records/settled-cluster.ts',
    'tools/src/managers.ts',
    'tools/src/aws/gaps/index.ts',
    'packages/controller-framework/src/testing/cluster.ts',
    'packages/controller-framework/src/testing/kubelets/pod-status.ts',
  ])('rests on %s', (path) => {
    expect(paths).toContain(path);
  });

  it("rests on neither the product nor another suite's fixtures", () => {
    expect(paths.filter((path) => /^packages\/(?!.*\/testing\/)|quotas/.test(path))).toEqual([]);
  });
});

describe("a record's file", () => {
  const record: SuiteRecord = {
    checkpoints: { scenario: [{ label: 'the end', state: { seconds: 2n ** 63n - 1n } }] },
    settled: { entries: [], rootCa: '', flags: [], at: 1 },
  };
  let folder: string;
  let path: string;
  let file: RecordFile;
  beforeEach(() => {
    vi.stubEnv('OUTTREE_RECORD_AGAIN', '');
    folder = mkdtempSync(join(tmpdir(), 'outtree-'));
    path = join(folder, 'record');
    file = new RecordFile(path);
    file.write(record);
    return () => {
      vi.unstubAllEnvs();
      rmSync(folder, { recursive: true });
    };
  });

  it('reads as it was written, and leaves no draft', () => {
    expect(file.read()).toEqual(record);
    expect(readdirSync(folder)).toEqual(['record']);
  });

  it.each<[string, (bytes: Buffer) => Uint8Array]>([
    ['empty', () => Buffer.alloc(0)],
    ['cut short', (bytes) => bytes.subarray(0, -1)],
    ['changed in one bit', (bytes) => bytes.map((byte, index) => byte ^ Number(index === 40))],
  ])('counts as none when it is %s', (_name, damage) => {
    writeFileSync(path, damage(readFileSync(path)));
    expect(file.read()).toBeUndefined();
  });

  it('is ignored under OUTTREE_RECORD_AGAIN', () => {
    vi.stubEnv('OUTTREE_RECORD_AGAIN', '1');
    expect(file.read()).toBeUndefined();
  });
});
