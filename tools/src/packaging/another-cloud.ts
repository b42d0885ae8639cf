// Installs a cloud controller manager as the author of a provider for another cloud would.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

const EBS_COMMAND = /^\s+migrate /m;

/** `project` has the compiled examples. Its own modules must be out of reach, so this is elsewhere. */
export function tryAnotherCloud(project: string, tarballs: readonly string[]): void {
  const cwd = mkdtempSync(join(tmpdir(), 'outtree-another-cloud-'));
  const output = (program: string, ...args: string[]): string =>
    execFileSync(program, args, { cwd, encoding: 'utf8' });
  try {
    const needed = tarballs.filter((path) => !/aws-provider|kcm/.test(basename(path)));
    writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
    output('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...needed);
    for (const name of ['@aws-sdk', '@outtree/aws-provider'])
      assert.ok(!existsSync(join(cwd, 'node_modules', name)), `@outtree/ccm installs ${name}`);

    cpSync(join(project, 'built/examples/file-cloud'), cwd, { recursive: true });
    const help = output(process.execPath, 'main.js', '--help');
    assert.match(help, /--file-cloud-domain/);
    assert.doesNotMatch(help, EBS_COMMAND);

    const binaryHelp = output(join(cwd, 'node_modules/.bin/ccm'), '--help');
    assert.match(binaryHelp, /must be given: aws/);
    assert.match(binaryHelp, EBS_COMMAND);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
