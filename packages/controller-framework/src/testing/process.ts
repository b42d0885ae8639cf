import { type ChildProcess, spawn } from 'node:child_process';
import { createWriteStream } from 'node:fs';
import { basename } from 'node:path';
import { type WaitOptions, waitFor } from './wait-for.js';

const KEPT_OUTPUT_CHARACTERS = 1_000_000;

/** What `startProcess` takes. */
export interface ProcessOptions {
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** All output is also appended here. */
  readonly logFile?: string;
}

/** A program that `startProcess` started. */
export interface RunningProcess {
  readonly pid: number | undefined;
  /** The exit code, or the signal that ended it. */
  readonly exited: Promise<number | NodeJS.Signals>;
  /** The last megabyte of its standard output and error. */
  output(): string;
  /** Like `waitFor`, but fails at once, with the end of the output, if the process exits. */
  waitFor(what: string, probe: () => unknown, options?: WaitOptions): Promise<void>;
  /** Does nothing once it has exited. */
  signal(signal: NodeJS.Signals): void;
  /** Sends the signal, SIGKILL unless given, and waits for the exit. */
  stop(signal?: NodeJS.Signals): Promise<number | NodeJS.Signals>;
}

const children = new Set<ChildProcess>();

function killChildren(): void {
  for (const child of children) child.kill('SIGKILL');
}

/** Starts a program that is killed when this process exits. */
export function startProcess(
  command: string,
  args: readonly string[],
  { env, logFile }: ProcessOptions = {},
): RunningProcess {
  const child = spawn(command, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (children.size === 0) process.prependListener('exit', killChildren);
  children.add(child);

  let output = '';
  const log = logFile === undefined ? undefined : createWriteStream(logFile, { flags: 'a' });
  const record = (text: string): void => {
    output += text;
    if (output.length > 2 * KEPT_OUTPUT_CHARACTERS) output = output.slice(-KEPT_OUTPUT_CHARACTERS);
    log?.write(text);
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', record);
  child.on('error', (error) => record(`${error.message}\n`));

  const exited = new Promise<number | NodeJS.Signals>((resolve) => {
    child.on('close', (code, signal) => {
      children.delete(child);
      if (children.size === 0) process.off('exit', killChildren);
      log?.end();
      resolve(signal ?? code ?? 1);
    });
  });

  return {
    pid: child.pid,
    exited,
    output: () => output,
    async waitFor(what, probe, options) {
      try {
        await waitFor(
          what,
          async () => {
            if (await probe()) return true;
            if (!children.has(child)) throw new Error(`exited before ${what}`);
            return false;
          },
          options,
        );
      } catch (error) {
        const tail = output.trimEnd().split('\n').slice(-15).join('\n');
        throw new Error(`${basename(command)}: ${(error as Error).message}\n${tail}`, {
          cause: error,
        });
      }
    },
    signal: (signal) => void child.kill(signal),
    stop(signal = 'SIGKILL') {
      child.kill(signal);
      return exited;
    },
  };
}
