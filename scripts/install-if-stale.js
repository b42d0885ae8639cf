// Lets `npm start` and `npm test` work on a fresh clone, so it may import nothing from npm.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const installed = statSync('node_modules/.package-lock.json', { throwIfNoEntry: false });
if (!installed || installed.mtimeMs < statSync('package-lock.json').mtimeMs) {
  console.error('Installing npm packages...');
  process.exitCode = spawnSync('npm', ['ci', '--no-audit'], { stdio: 'inherit' }).status ?? 1;
}
