import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';

const LINES_IN_AN_ERROR = 25;

/** A program and its arguments. */
export type Command = readonly string[];

export interface RunOptions {
  readonly input?: string | Readable;
  readonly cwd?: string;
  /** Replaces this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** What an error calls it, if not by the program's name. */
  readonly name?: string;
}

/** Resolves to what the command printed, or rejects with the end of its output. */
export async function run(
  [program = '', ...args]: Command,
  { input = '', name = basename(program), ...options }: RunOptions = {},
): Promise<string> {
  const child = spawn(program, args, options);
  // A command that fails may not read its input, and its exit code says more than EPIPE.
  (typeof input === 'string' ? Readable.from([input]) : input)
    .pipe(child.stdin)
    .on('error', () => undefined);
  const [printed, complaints, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close') as Promise<[number | null, NodeJS.Signals | null]>,
  ]);
  if (code === 0) return printed;
  const tail = `${printed}${complaints}`.trimEnd().split('\n').slice(-LINES_IN_AN_ERROR);
  throw new Error([`${name} ended with ${code ?? signal ?? ''}:`, ...tail].join('\n'));
}

/** Resolves to true at the child's first output, or to false if it ends without any. */
export function hasSpoken(child: ChildProcess & { readonly stdout: Readable }): Promise<boolean> {
  return Promise.race([
    once(child.stdout, 'data').then(() => true),
    once(child, 'close').then(() => false),
  ]);
}
