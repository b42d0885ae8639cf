import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { blocksUnder } from '../docs/commands.js';
import { ROOT } from './workspace.js';

const STEPS = ['1. Make the project', '3. Test it', '4. Build it'];

/** Runs the tutorial's commands, in a folder that has no `node_modules` above it. */
export function followTutorial(): void {
  const cwd = mkdtempSync(join(tmpdir(), 'outtree-tutorial-'));
  const script = STEPS.flatMap((step) => blocksUnder('docs/tutorial.md', step)).join('');
  const env = { ...process.env, OUTTREE: ROOT, npm_config_prefer_offline: 'true' };
  try {
    execFileSync('bash', ['-exo', 'pipefail', '-c', script], { cwd, env, stdio: 'inherit' });
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
