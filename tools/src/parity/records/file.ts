import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { parseJson, stringifyJson } from '@outtree/controller-framework';
import type { Checkpoint } from '../run.js';
import type { Suite } from '../suite.js';
import { recordKey } from './key.js';
import type { SettledCluster } from './settled-cluster.js';

/** What upstream did in one run of a whole suite. */
export interface SuiteRecord {
  /** By the scenario's name. */
  readonly checkpoints: Readonly<Record<string, readonly Checkpoint[]>>;
  readonly settled: SettledCluster;
}

export class RecordFile {
  constructor(private readonly path: string) {}

  /** The suite's file in the user's cache, unless no record can stand in for upstream. */
  static async of(name: string, suite: Suite): Promise<RecordFile | undefined> {
    if (suite.needsUpstream) return undefined;
    const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
    const file = `${name}-${await recordKey(name, suite)}.json.gz`;
    return new RecordFile(join(cache, 'outtree', 'parity', file));
  }

  /** A damaged record counts as none: gzip's checksum tells. */
  read(): SuiteRecord | undefined {
    if (process.env.OUTTREE_RECORD_AGAIN) return undefined;
    try {
      return parseJson(gunzipSync(readFileSync(this.path)).toString()) as SuiteRecord;
    } catch {
      return undefined;
    }
  }

  write(record: SuiteRecord): void {
    const draft = `${this.path}.${randomUUID()}`;
    mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync(draft, gzipSync(stringifyJson(record)));
    renameSync(draft, this.path);
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }
}
