// Packs the built packages, and uses them as a stranger would, outside the checkout.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { messageOf } from '@outtree/controller-framework';
import { samplesIn } from '../docs/samples.js';
import { followTutorial } from './tutorial.js';
import { tryAnotherCloud } from './another-cloud.js';
import { manifestIn, packageFolders, ROOT } from './workspace.js';

const project = mkdtempSync(join(tmpdir(), 'outtree-packages-'));
const checkoutTool = (name: string): string => join(ROOT, 'node_modules/.bin', name);
const installedTool = (name: string): string => join(project, 'node_modules/.bin', name);

function run(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): void {
  execFileSync(program, args, { cwd: project, stdio: 'inherit', env: { ...process.env, ...env } });
}

function pack(): string[] {
  run('npm', ['pack', '--loglevel=error', ...packageFolders()]);
  return readdirSync(project).map((name) => join(project, name));
}

function lint(tarball: string): void {
  run(checkoutTool('publint'), ['run', '--strict', tarball]);
  run(checkoutTool('attw'), [
    '--profile=esm-only',
    '--no-definitely-typed',
    '--format=ascii',
    tarball,
  ]);
}

function install(tarballs: readonly string[]): void {
  const { devDependencies: pinned = {} } = manifestIn(ROOT);
  const tools = ['typescript', '@types/node', 'vitest', 'zod'].map(
    (name) => `${name}@${pinned[name] ?? ''}`,
  );
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, type: 'module' }));
  run('npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', ...tarballs, ...tools]);
}

/** Puts each sample of the manual where the compiler will find it. */
function writeSamples(): void {
  const docs = join(ROOT, 'docs');
  const pages = [
    ...readdirSync(docs)
      .filter((name) => name.endsWith('.md'))
      .map((name) => join(docs, name)),
    ...[ROOT, ...packageFolders()].map((folder) => join(folder, 'README.md')),
  ];
  for (const page of pages) {
    const name = relative(ROOT, page).replace(/\W/g, '-');
    for (const [index, code] of samplesIn(readFileSync(page, 'utf8')).entries())
      writeFileSync(join(project, `${name}-${index + 1}.ts`), code);
  }
}

function tryExamples(): void {
  cpSync(join(ROOT, 'examples'), join(project, 'examples'), { recursive: true });
  cpSync(join(ROOT, 'tsconfig.base.json'), join(project, 'tsconfig.json'));
  writeSamples();
  run(installedTool('tsc'), ['--rootDir', '.', '--outDir', 'built', '--declaration', 'false']);
  for (const example of readdirSync(join(project, 'built/examples')))
    run(process.execPath, [join('built/examples', example, 'main.js'), '--version']);
  run(installedTool('vitest'), [
    'run',
    '--dir=examples',
    '--testTimeout=180000',
    '--expect.poll.timeout=60000',
  ]);
}

function tryBinaries(): void {
  const sandbox = join(ROOT, 'tools/dist/sandbox/main.js');
  run(process.execPath, [sandbox, '--once'], { OUTTREE_BINARIES: installedTool('') });
}

/** The repository's own package is what `npm install git+URL` installs. */
function tryRepository(): void {
  const prefix = join(project, 'from-repository');
  run('npm', ['install', '--no-audit', '--no-fund', '--install-links', '--prefix', prefix, ROOT]);
  for (const name of ['kcm', 'ccm']) run(join(prefix, 'node_modules/.bin', name), ['--version']);
}

try {
  const tarballs = pack();
  tarballs.forEach(lint);
  install(tarballs);
  tryExamples();
  followTutorial();
  tryBinaries();
  tryAnotherCloud(project, tarballs);
  tryRepository();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
} finally {
  rmSync(project, { recursive: true, force: true });
}
