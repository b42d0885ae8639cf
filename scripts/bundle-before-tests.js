// Tests run the binaries as shipped, so they must never find an old bundle.
import { execFileSync } from 'node:child_process';

export function setup() {
  execFileSync(process.execPath, ['scripts/bundle.js', 'packages/kcm', 'packages/ccm'], {
    stdio: 'inherit',
  });
}
