import { readFile, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import {
  type Context,
  defineController,
  defineOperator,
  keyOf,
  reconcile,
  runProgram,
} from '../src/index.js';
import { Lease, Namespace } from '../src/kinds/index.js';
import { freePort, runControllers } from '../src/testing/index.js';
import { useWidgets } from './operating.js';
import { Widget } from './widgets.js';

const w = useWidgets();

const operatorOf = (work: (key: string, context: Context) => unknown = () => undefined) =>
  defineOperator({
    name: 'widget-operator',
    controllers: [
      defineController({
        name: 'widgets',
        setup: ({ cache }) =>
          reconcile(cache.of(Widget)).with(async (widget, context) => {
            await work(keyOf(widget), context);
          }),
      }),
    ],
  });

function start(work: Parameters<typeof operatorOf>[0], ...args: string[]) {
  const running = runControllers(w.cluster, operatorOf(work), { args });
  onTestFinished(() => running.stop().then(() => undefined));
  return running;
}

const addIn = (namespace: string) =>
  w.cluster.client.create(Widget, { metadata: { namespace, name: 'w' } });

it("shows its commands, and none of kube-controller-manager's flags", async () => {
  const running = start(undefined, '--help');
  expect(await running.exited).toBe(0);
  expect(running.stdout()).toMatch(/plan[^]*explain[^]*--namespaces[^]*--shadow[^]*--health-port/);
  expect(running.stdout()).not.toMatch(
    /feature-gates|secure-port|service-account-cred|migration|kube-system|--master|tls-/,
  );
});

it("finds its cluster by KUBECONFIG, and takes its Lease in the context's namespace", async () => {
  const file = `${w.cluster.folder}/${w.namespace}`;
  await writeFile(file, await readFile(w.cluster.kubeconfig));
  await w.cluster.kubectl(
    `--kubeconfig=${file}`,
    'config',
    'set-context',
    '--current',
    `--namespace=${w.namespace}`,
  );
  vi.stubEnv('KUBECONFIG', file);
  const stop = new AbortController();
  const exited = runProgram(operatorOf(), {
    args: ['--health-port=0'],
    signal: stop.signal,
    stdout: () => undefined,
    stderr: () => undefined,
  });
  onTestFinished(() => {
    stop.abort();
    vi.unstubAllEnvs();
  });
  await expect
    .poll(() => w.cluster.client.get(Lease, { namespace: w.namespace, name: 'widget-operator' }))
    .toBeDefined();
  stop.abort();
  expect(await exited).toBe(0);
});

it('serves probes and metrics plainly to all, and its other pages only on loopback', async () => {
  const port = await freePort();
  const running = start(undefined, `--health-port=${port}`, '--health-address=127.0.0.1');
  await expect.poll(() => running.output()).toContain('Started controller');
  const read = (path: string, localAddress: string) =>
    new Promise((resolve, reject) => {
      get({ host: '127.0.0.1', port, path, localAddress, agent: false }, (reply) =>
        resolve(text(reply).then(() => reply.statusCode)),
      ).on('error', reject);
    });
  const paths = ['/healthz', '/readyz', '/metrics', '/debug/reconciles', '/configz'];
  expect(await Promise.all(paths.map((path) => read(path, '127.0.0.1')))).toEqual([
    200, 200, 200, 200, 200,
  ]);
  expect(await Promise.all(paths.map((path) => read(path, '127.0.0.6')))).toEqual([
    200, 200, 200, 403, 403,
  ]);
});

it.each([
  ['30s', 'finished'],
  ['0s', 'aborted'],
])('with --drain-timeout=%s, a long reconcile is %s', async (timeout, expected) => {
  await w.add();
  let state: string | undefined;
  const running = start(
    async (_, { clock, signal }) => {
      state = 'running';
      state = await clock.sleep(1500, signal).then(
        () => 'finished',
        () => 'aborted',
      );
    },
    `--namespaces=${w.namespace}`,
    `--drain-timeout=${timeout}`,
  );
  await expect.poll(() => state).toBe('running');
  expect([await running.stop(), state]).toEqual([0, expected]);
});

it('asks only for the namespaces that it is given', async () => {
  const [a, b] = [await w.cluster.createNamespace(), await w.cluster.createNamespace()];
  for (const namespace of [w.namespace, a]) await addIn(namespace);
  const seen = new Set<string>();
  start(
    (key) => seen.add(key),
    `--namespaces=${a},${b}`,
    `--kubeconfig=${w.proxy.kubeconfigFor()}`,
  );
  await expect.poll(() => seen.size).toBe(1);
  await addIn(b);
  await expect.poll(() => [...seen]).toEqual([`${a}/w`, `${b}/w`]);
  expect(
    new Set(w.proxy.requests.filter(({ resource }) => resource).map(({ namespace }) => namespace)),
  ).toEqual(new Set([a, b]));
});

it('follows a selector of namespaces, from none', async () => {
  const label = (value: string | null) =>
    w.cluster.client
      .get(Namespace, { name: w.namespace })
      .then((found) =>
        w.cluster.client.patch(Namespace, found!, { metadata: { labels: { team: value } } }),
      );
  await w.add();
  const seen: string[] = [];
  const running = start((key) => seen.push(key), `--namespace-selector=team=${w.namespace}`);
  const starts = () => running.output().split('Started controller').length - 1;
  await expect.poll(starts).toBe(1);
  await label(w.namespace);
  await expect.poll(() => seen).toEqual([`${w.namespace}/w`]);
  await label(null);
  await expect.poll(starts).toBe(3);
  expect(running.output().match(/(?<="Watching some namespaces" namespaces=).*/g)).toEqual([
    '[]',
    `["${w.namespace}"]`,
    '[]',
  ]);
});

it.each([
  [['--namespaces=Shop'], '"Shop" is not the name of a namespace'],
  [['--namespace-selector=a=b=c'], 'is not a label selector'],
  [['--namespaces=a', '--namespace-selector=a'], 'either --namespaces or'],
  [['--feature-gates=A=true'], 'unknown flag'],
])('refuses %j', async (args, message) => {
  const running = start(undefined, ...args);
  expect(await running.exited).toBe(1);
  expect(running.output()).toContain(message);
});

it('comes with plan and explain', async () => {
  await w.add();
  const remove = async (key: string, { client }: Context) =>
    client.delete(
      Widget,
      (await client.get(Widget, { namespace: w.namespace, name: key.split('/')[1]! }))!,
    );
  for (const [code, ...command] of [
    [2, 'plan'],
    [0, 'explain', 'widget/w', '-n', w.namespace],
  ] as const) {
    const running = start(remove, ...command, `--namespaces=${w.namespace}`);
    expect(await running.exited, running.output()).toBe(code);
    expect(running.stdout()).toMatch(/delete Widget/);
  }
  expect(await w.widget()).toBeDefined();
});
