// Fails if what a package exports differs from its pages. --update rewrites the pages.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { programOf } from './surface-declarations.js';
import { referenceOf } from './surface-reference.js';
import { surfaceReports } from './surface.js';
import { packageFolders, ROOT } from './workspace.js';

const FRAMEWORK = join(ROOT, 'packages/controller-framework');
const REFERENCES = [
  { path: '', page: 'framework', needsComments: true },
  // Kubernetes documents its own kinds.
  { path: '/kinds', page: 'framework-kinds', needsComments: false },
  { path: '/testing', page: 'framework-testing', needsComments: true },
];

const { update } = parseArgs({ options: { update: { type: 'boolean' } } }).values;

function fail(message: string): void {
  console.error(message);
  process.exitCode = 1;
}

function keep(page: string, text: string): void {
  const file = join(ROOT, 'docs/reference', `${page}.md`);
  if (update) writeFileSync(file, text);
  else if (!existsSync(file) || readFileSync(file, 'utf8') !== text)
    fail(`${file} is stale. Run \`npm run docs\`, and review it`);
}

const program = programOf(packageFolders());
for (const { name, text } of surfaceReports(program, packageFolders()))
  keep(`exports/${name}`, text);

for (const { path, page, needsComments } of REFERENCES) {
  const specifier = `@outtree/controller-framework${path}`;
  const { text, undocumented } = referenceOf(program, FRAMEWORK, specifier);
  keep(page, text);
  if (needsComments && undocumented.length > 0)
    fail(`These exports of ${specifier} need a doc comment: ${undocumented.join(', ')}`);
}
