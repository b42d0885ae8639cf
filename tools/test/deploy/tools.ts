import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Deployment } from '@outtree/controller-framework/kinds';
import { onTestFinished } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { findDeployTool } from '../../src/programs.js';

export const inRepository = (path: string) =>
  fileURLToPath(new URL(`../../../${path}`, import.meta.url));
export const readDeployFile = (path: string) =>
  readFileSync(inRepository(`deploy/${path}`), 'utf8');
export const CHART = inRepository('deploy/chart');

/** Resolves to what the program printed. An error carries that too. */
export async function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}) {
  const { stdout } = await promisify(execFile)(program, args, {
    env: { ...process.env, ...env },
  }).catch((error: unknown) => {
    const { message, stdout } = error as Error & { stdout: string };
    throw new Error(message + stdout);
  });
  return stdout;
}

export const helm = async (...args: string[]) =>
  run(await findDeployTool('helm'), [...args, '--namespace=kube-system']);

export const render = (...args: string[]) =>
  helm('template', 'ccm', CHART, '--kube-version=1.34.3', ...args);
export const objectsIn = (text: string) =>
  parseAllDocuments(text).map((document) => document.toJS() as Deployment);
export const ofKind = (text: string, wanted: string) =>
  objectsIn(text).filter(({ kind }) => kind === wanted);

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'outtree-deploy-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export const ALERTS = (
  parse(readDeployFile('monitoring/alerts.yaml')) as {
    groups: { rules: { alert: string; expr: string; annotations: { runbook_url: string } }[] }[];
  }
).groups.flatMap(({ rules }) => rules);

/** The dashboard's queries, with Grafana's variables filled in. */
export const DASHBOARD_QUERIES = (
  JSON.parse(readDeployFile('monitoring/dashboard.json')) as {
    panels: { targets: { expr: string }[] }[];
  }
).panels.flatMap(({ targets }) =>
  targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '5m')),
);
