import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { startProcess } from '@outtree/controller-framework/testing';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { ourBinary } from '../src/programs.js';

const moduleOf = (source: string) => `data:text/javascript,${encodeURIComponent(source)}`;

/** Stands for a kubelet that stops the container just as the large part of the bundle is read. */
const SIGNAL_WHILE_LOADING = moduleOf(`
  import { register } from 'node:module';
  register(${JSON.stringify(
    moduleOf(`export function load(url, context, next) {
      if (/bundle.main/.test(url)) process.kill(process.pid, 'SIGTERM');
      return next(url, context);
    }`),
  )});`);

/** The kernel drops a signal for which pid 1 has no handler. */
async function asFirstProcess(...args: string[]) {
  const namespaces = ['--map-root-user', '--net', '--pid', '--fork', '--kill-child'];
  const child = spawn('unshare', [...namespaces, process.execPath, ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const [log] = await Promise.all([text(child.stderr), once(child, 'exit')]);
  return { code: child.exitCode, log };
}

const isLinux = process.platform === 'linux';

it.runIf(isLinux).each(['kcm', 'ccm'] as const)(
  '%s, as pid 1, ends for a SIGTERM that comes while it loads',
  async (name) => {
    const flags = ['--master=https://127.0.0.1:1', '--secure-port=0'];
    const result = await asFirstProcess(
      '--import',
      SIGNAL_WHILE_LOADING,
      ourBinary(name),
      ...flags,
    );
    expect(result).toEqual({ code: 0, log: expect.stringMatching(/^I.*"Stopped"\n$/) as string });
  },
);

it.runIf(isLinux)(
  'a program that does not stop, as pid 1, ends for the second signal',
  async () => {
    const contents = `
    import { stopSignal } from './packages/controller-framework/src/signals.js';
    stopSignal().onabort = () => process.kill(process.pid, 'SIGTERM');
    process.kill(process.pid, 'SIGINT');
    setInterval(() => {}, 1000);`;
    const { outputFiles } = await build({
      stdin: { contents, resolveDir: '.' },
      bundle: true,
      platform: 'node',
      write: false,
    });
    expect(await asFirstProcess('--eval', outputFiles[0]!.text)).toEqual({ code: 143, log: '' });
  },
);

it.runIf(isLinux)(
  'kcm opens no debugger for SIGUSR1, outlives SIGUSR2, and answers SIGQUIT',
  async () => {
    const flags = ['--master=https://127.0.0.1:1', '--secure-port=0'];
    const kcm = startProcess('unshare', [
      '--map-root-user',
      '--net',
      process.execPath,
      ourBinary('kcm'),
      ...flags,
    ]);
    onTestFinished(() => kcm.stop().then(() => undefined));
    await kcm.waitFor('it has started', () => kcm.output().includes('"Starting"'));
    for (const signal of ['SIGUSR1', 'SIGUSR2', 'SIGQUIT'] as const) kcm.signal(signal);
    await kcm.waitFor('it answers', () =>
      kcm.output().includes('"Reconciles are running" count=0'),
    );
    expect(await kcm.stop('SIGTERM')).toBe(0);
    expect(kcm.output()).not.toMatch(/debugger|inspector/i);
  },
);
