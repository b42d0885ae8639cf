import type { Controller } from '../manager/controller.js';
import { defineProgram, type Program } from '../program/program.js';
import { runProgram } from '../program/run.js';
import type { Clock } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { TestCluster } from './cluster.js';
import { unheededFailures } from './failed-starts.js';

/** What `runControllers` takes. */
export interface InProcessOptions {
  /** They follow, and so override, the administrator's kubeconfig, no election and no rate limit. */
  readonly args?: readonly string[];
  /** The time that the controllers see, such as a `FakeClock`. */
  readonly clock?: Clock;
  /** Is told of each request of an operator that is refused for lack of a right. */
  readonly onMissingRight?: (message: string) => void;
}

/** A program that `runControllers` started. */
export interface InProcess {
  /** Its log and output so far. */
  output(): string;
  /** What it has printed, without its log. */
  stdout(): string;
  readonly exited: Promise<number>;
  /** Stops it gracefully, and resolves to its exit code. */
  stop(): Promise<number>;
}

/**
 * Runs a program, or just some controllers, in this process until it or the cluster is stopped. If
 * it cannot start, and the test has not asked for `exited`, the cause is printed and fails `waitFor`.
 */
export function runControllers<Shared>(
  cluster: Pick<TestCluster, 'kubeconfig' | 'onStop'>,
  subject: Program<Shared> | readonly Controller<Shared>[],
  { args = [], clock, onMissingRight }: InProcessOptions = {},
): InProcess {
  const program =
    'controllers' in subject
      ? subject
      : defineProgram<never, Shared>({
          name: 'test',
          version: '0',
          summary: '',
          controllers: subject,
        });
  const stopping = new AbortController();
  let output = '';
  let printed = '';
  const record = (text: string): void => void (output += text);
  const defaults = [
    `--kubeconfig=${cluster.kubeconfig}`,
    '--leader-elect=false',
    ...(program.operator ? ['--health-port=0', '--drain-timeout=1s'] : ['--secure-port=0']),
    ...(program.operator?.webhookFlags ? ['--webhook-port=0'] : []),
    '--kube-api-qps=-1',
  ];
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  const command = firstFlag < 0 ? args : args.slice(0, firstFlag);
  const allArgs = [...command, ...defaults, ...args.slice(command.length)];
  let [hasStarted, isHeeded] = [false, command.length > 0];
  let failure: Error | undefined;
  const heed = (): void => {
    isHeeded = true;
    if (failure) unheededFailures.delete(failure);
  };
  const exited = runProgram(program, {
    args: allArgs,
    signal: stopping.signal,
    stdout(text) {
      printed += text;
      record(text);
    },
    stderr: record,
    clock,
    onMissingRight,
    onStarted: () => (hasStarted = true),
    onFailure(cause) {
      if (hasStarted || isHeeded) return;
      failure = new Error(`${program.name} did not start: ${messageOf(cause)}`, { cause });
      unheededFailures.add(failure);
      // For a test that waits in some other way, and so will only time out.
      console.error(failure);
    },
  });
  const stop = (): Promise<number> => {
    heed();
    stopping.abort();
    return exited;
  };
  cluster.onStop(stop);
  return {
    output() {
      if (failure) heed();
      return output;
    },
    stdout: () => printed,
    get exited() {
      heed();
      return exited;
    },
    stop,
  };
}
