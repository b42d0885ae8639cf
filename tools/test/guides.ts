import { readFileSync } from 'node:fs';
import { startProcess } from '@outtree/controller-framework/testing';
import type { TestContext } from 'vitest';
import { shellBlocksOf } from '../src/docs/commands.js';

/** The commands of all the page's `sh` blocks, in order. */
export const shellBlocksIn = (page: string) => shellBlocksOf(readFileSync(page, 'utf8')).join('');

/** Runs commands as a user would in the other terminal, and fails at the first that does. */
export async function pasteAfter(exportLine: string, commands: string, context: TestContext) {
  const script = [
    exportLine,
    'cd "$(dirname "$KUBECONFIG")"',
    `trap 'kill -9 $(jobs -p) || true' EXIT`,
    commands,
  ];
  const shell = startProcess('bash', ['-exo', 'pipefail', '-c', script.join('\n')]);
  context.onTestFinished(() => shell.stop('SIGTERM').then(() => undefined));
  if ((await shell.exited) !== 0) throw new Error(shell.output());
  return shell.output();
}
