import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import {
  freePort,
  type InProcess,
  type InProcessOptions,
  runControllers,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { expect, onTestFinished } from 'vitest';
import { kcm } from '../src/index.js';
import { undeclaredRemovals } from './removals.js';

/** Runs kcm in this process until the test ends, which fails on a missing or undeclared reason. */
export function runKcmOn(cluster: TestCluster, options: InProcessOptions): InProcess {
  const running = runControllers(cluster, kcm, {
    ...options,
    args: [...(options.args ?? []), '-v=2'],
  });
  onTestFinished(async () => {
    await running.stop();
    expect(undeclaredRemovals(running.output())).toEqual([]);
    expect(running.output().match(/"Changed".* reason="Reconcile".*/g)).toBeNull();
  });
  return running;
}

/** The flags that open the manager's pages on loopback, and functions that read them. */
export async function metricsEndpoint(): Promise<{
  args: string[];
  scrape: () => Promise<string[]>;
  read: (path: string) => Promise<string>;
}> {
  const port = await freePort();
  const read = (path: string): Promise<string> =>
    new Promise((resolve, reject) => {
      const url = `https://127.0.0.1:${port}${path}`;
      get(url, { rejectUnauthorized: false }, (reply) => resolve(text(reply))).on('error', reject);
    });
  return {
    args: [
      `--secure-port=${port}`,
      '--bind-address=127.0.0.1',
      '--authorization-always-allow-paths=/metrics,/flagz,/statusz,/configz',
    ],
    scrape: async () => (await read('/metrics')).split('\n'),
    read,
  };
}
