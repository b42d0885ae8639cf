import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from './workspace.js';

const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')) as {
  packages: Record<string, { libc?: string[] }>;
};

// npm 10 drops these when it writes the file, and npm 11 then installs the builds for both.
it('says which C library each native package is for: write it with npm 11', () => {
  const native = Object.entries(packages).filter(([path]) => /-linux-x64-(gnu|musl)$/.test(path));
  expect(native).not.toEqual([]);
  for (const [path, { libc }] of native)
    expect(libc, path).toEqual([path.endsWith('gnu') ? 'glibc' : 'musl']);
});
