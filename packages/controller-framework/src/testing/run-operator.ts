import { parseAllDocuments } from 'yaml';
import type { Manifest } from '../manifests/manifest.js';
import type { Program } from '../program/program.js';
import { runProgram } from '../program/run.js';
import { messageOf } from '../support/errors.js';
import { getOrCreate } from '../values/maps.js';
import type { Installation } from '../webhooks/names.js';
import type { TestCluster } from './cluster.js';
import { unheededFailures } from './failed-starts.js';
import { freePort } from './free-port.js';
import { install, kubeconfigOf } from './install-operator.js';
import { type LoopbackService, startLoopbackService } from './loopback-service.js';
import { type InProcess, type InProcessOptions, runControllers } from './run-controllers.js';
import { waitFor } from './wait-for.js';

const READY_TIMEOUT_MS = 30_000;

/** How `runOperator` installs and starts an operator. */
export interface OperatorOptions extends Pick<InProcessOptions, 'clock'> {
  /** Its flags. The manifests are made with them too, so `--namespaces` also narrows its roles. */
  readonly args?: readonly string[];
  /** The one to install it in. It has the operator's name unless given. */
  readonly namespace?: string;
}

/** One replica that `runOperator` has started. It stops with its cluster at the latest. */
export interface RunningOperator extends InProcess {
  readonly namespace: string;
  /** Its ServiceAccount's. */
  readonly kubeconfig: string;
  /** Where `/readyz`, `/metrics` and the `/debug` pages are. */
  readonly healthUrl: string;
}

/** All replicas of an installation share an address, so that a second changes no configuration. */
const services = new WeakMap<TestCluster, Map<string, Promise<LoopbackService>>>();

/**
 * Installs an operator from its own manifests, runs it in this process as its ServiceAccount, and
 * resolves once it is ready and the API server calls its webhooks. A second call adds a replica.
 * A request that lacks a right is printed, and fails the next `waitFor`, or else `stop` of the
 * operator or the cluster. What was installed stays after `stop`, so its webhooks then fail.
 */
export async function runOperator<Shared>(
  cluster: TestCluster,
  operator: Program<Shared>,
  { args = [], namespace = operator.name, clock }: OperatorOptions = {},
): Promise<RunningOperator> {
  if (!operator.operator) throw new TypeError('runOperator takes what defineOperator returns');
  const manifests = await manifestsOf(operator, [`--namespace=${namespace}`, ...args]);
  const account = manifests.find(({ kind }) => kind === 'ServiceAccount')?.metadata as Installation;
  const service = manifests.some(({ kind }) => kind === 'Service')
    ? await getOrCreate(servicesOf(cluster), `${namespace}/${operator.name}`, () =>
        startLoopbackService(cluster),
      )
    : undefined;
  await install(cluster, manifests, account, service?.url);

  const kubeconfig = await kubeconfigOf(cluster, account);
  const [healthPort, webhookPort] = [await freePort(), await freePort()];
  const refusals = new Map<string, Error>();
  const running = runControllers({ kubeconfig, onStop: () => undefined }, operator, {
    clock,
    args: [
      '--leader-elect=true',
      '--health-address=127.0.0.1',
      `--health-port=${healthPort}`,
      ...(service ? ['--webhook-address=127.0.0.1', `--webhook-port=${webhookPort}`] : []),
      ...(service ? ['--webhook-shutdown-delay=0s'] : []),
      ...args,
    ],
    onMissingRight(message) {
      if (refusals.has(message)) return;
      const refusal = new Error(`${operator.name} lacks a right: ${message}`);
      refusals.set(message, refusal);
      unheededFailures.add(refusal);
      // For a test that waits in some other way.
      console.error(refusal.message);
    },
  });
  const stop = async (): Promise<number> => {
    service?.ports.delete(webhookPort);
    const code = await running.stop();
    const [unheeded] = [...refusals.values()].filter((each) => unheededFailures.delete(each));
    if (unheeded) throw unheeded;
    return code;
  };
  cluster.onStop(stop);

  const healthUrl = `http://127.0.0.1:${healthPort}`;
  try {
    // As a Service does. Its caches may need a conversion before all of it is ready.
    await untilPasses(`${healthUrl}/readyz/webhooks`, running);
    service?.ports.add(webhookPort);
    await untilPasses(`${healthUrl}/readyz`, running);
  } catch (cause) {
    await stop().catch(() => undefined);
    throw new Error(`${messageOf(cause)}\n${running.output()}`, { cause });
  }
  return { ...running, stop, namespace, kubeconfig, healthUrl };
}

function servicesOf(cluster: TestCluster): Map<string, Promise<LoopbackService>> {
  const known = services.get(cluster) ?? new Map<string, Promise<LoopbackService>>();
  services.set(cluster, known);
  return known;
}

async function manifestsOf<Shared>(
  operator: Program<Shared>,
  args: readonly string[],
): Promise<Manifest[]> {
  let [printed, failure]: [string, unknown] = ['', undefined];
  const code = await runProgram(operator, {
    args: ['manifests', '--image=test', ...args],
    signal: new AbortController().signal,
    stdout: (text) => (printed += text),
    stderr: () => undefined,
    onFailure: (error) => (failure = error),
  });
  if (code !== 0)
    throw new Error(`${operator.name} did not start: ${messageOf(failure)}`, { cause: failure });
  return parseAllDocuments(printed, { version: '1.1' }).map((each) => each.toJS() as Manifest);
}

async function untilPasses(url: string, { exited }: InProcess): Promise<void> {
  let hasExited = false;
  void exited.then(() => (hasExited = true));
  const passes = async (): Promise<boolean> => {
    if (hasExited) throw new Error('the operator ended before it was ready');
    const reply = await fetch(url).catch(() => undefined);
    return (await reply?.text()) === 'ok';
  };
  await waitFor(`${url} to pass`, passes, { timeoutMs: READY_TIMEOUT_MS });
}
