import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { startProcess } from '@outtree/controller-framework/testing';
import { beforeAll, it, type TestContext } from 'vitest';
import { pasteAfter, shellBlocksIn } from './guides.js';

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

async function start(context: TestContext, ...args: string[]) {
  const sandbox = startProcess(process.execPath, [MAIN, ...args]);
  context.onTestFinished(() => sandbox.stop('SIGTERM').then(() => undefined));
  await sandbox.waitFor('it has shown all', () => sandbox.output().includes('Ctrl-C'), {
    timeoutMs: 360_000,
  });

  const exportLine = /export .*/.exec(sandbox.output())![0];
  const paste = (commands: string) => pasteAfter(exportLine, commands, context);
  return { sandbox, paste };
}

it.concurrent(
  'shows its results, says how to reach the cluster, and leaves nothing behind on Ctrl-C',
  { timeout: 400_000 },
  async (context) => {
    const { expect } = context;
    const { sandbox, paste } = await start(context);
    expect(sandbox.output()).toMatch(/10\.244\.0\.0\/24 -> i-/);
    expect(sandbox.output()).toMatch(/elb\.amazonaws\.com/);
    expect(await paste('kubectl get services; ccm doctor')).toMatch(/web +LoadBalancer/);
    const kubeconfig = /KUBECONFIG='(.+?)'/.exec(sandbox.output())![1]!;
    const children = descendants(sandbox.pid!);
    expect([existsSync(kubeconfig), children.length]).toEqual([true, 6]);

    expect(await sandbox.stop('SIGINT')).toBe(0);
    expect(existsSync(kubeconfig)).toBe(false);
    for (const child of children) expect(() => process.kill(child, 0)).toThrow('ESRCH');
  },
);

it.concurrent(
  'with --swap, lets both swap guides be followed',
  { timeout: 600_000 },
  async (context) => {
    const { paste } = await start(context, '--swap');
    // In turn, or one guide's plan could show the work that the other has just caused.
    for (const name of ['kcm', 'ccm']) {
      context
        .expect(await paste(shellBlocksIn(`docs/swapping-${name}.md`)))
        .toMatch(
          /^No changes[^]*^I.*"Summary of the shadow".* disagreements=0[^]*^I.*"Became the leader"[^]*^I.*successfully acquired lease/m,
        );
    }
  },
);
