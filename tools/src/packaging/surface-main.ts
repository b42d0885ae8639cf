// Fails if what a package exports differs from its report. --update rewrites the reports.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { surfaceReports } from './surface.js';
import { packageFolders, ROOT } from './workspace.js';

const { update } = parseArgs({ options: { update: { type: 'boolean' } } }).values;

for (const { name, text } of surfaceReports(packageFolders())) {
  const file = join(ROOT, 'docs/reference/exports', `${name}.md`);
  if (update) writeFileSync(file, text);
  else if (!existsSync(file) || readFileSync(file, 'utf8') !== text) {
    console.error(`The exports of ${name} changed. Run \`npm run docs\`, and review ${file}`);
    process.exitCode = 1;
  }
}
