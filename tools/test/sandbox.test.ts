import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { startProcess } from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';

const MAIN = 'tools/dist/sandbox/main.js';

// Only the compiler runs: other tests are using the bundles that a whole build would replace.
beforeAll(() => {
  const order = [
    'cloud-provider-api',
    'csi-migration',
    'controller-framework',
    'aws-provider',
    'ccm',
    'kcm',
  ].map((name) => `packages/${name}`);
  execFileSync('npx', [
    'tsc',
    '--build',
    ...[...order, 'tools'].map((folder) => `${folder}/tsconfig.build.json`),
    '--noCheck',
  ]);
}, 400_000);

const descendants = (pid: number) =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number))
    .flatMap(([child = 0, parent]) => (parent === pid ? [child] : []));

it(
  'shows its results, says how to reach the cluster, and leaves nothing behind on Ctrl-C',
  { timeout: 400_000 },
  async () => {
    const sandbox = startProcess(process.execPath, [MAIN]);
    onTestFinished(() => sandbox.stop('SIGTERM').then(() => undefined));
    await sandbox.waitFor('it has shown all', () => sandbox.output().includes('Ctrl-C'), {
      timeoutMs: 360_000,
    });
    expect(sandbox.output()).toMatch(/10\.244\.0\.0\/24 -> i-/);
    expect(sandbox.output()).toMatch(/elb\.amazonaws\.com/);
    const kubeconfig = /KUBECONFIG=(\S+)/.exec(sandbox.output())![1]!;
    const children = descendants(sandbox.pid!);
    expect([existsSync(kubeconfig), children.length]).toEqual([true, 6]);

    expect(await sandbox.stop('SIGINT')).toBe(0);
    expect(existsSync(kubeconfig)).toBe(false);
    for (const child of children) expect(() => process.kill(child, 0)).toThrow('ESRCH');
  },
);
