import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { findUpstreamKcm, ourBinary } from '../src/programs.js';

function flagsInHelp(program: string, ...args: string[]) {
  const help = execFileSync(program, [...args, '--help'], { encoding: 'utf8' });
  return [...help.matchAll(/^ {2}(?:-\w, | {4})?--([\w-]+)/gm)].map(([, name]) => name);
}

it("kcm has every flag in kube-controller-manager's help", async () => {
  const upstream = flagsInHelp(await findUpstreamKcm());
  const ours = flagsInHelp(process.execPath, ourBinary('kcm'));
  expect(upstream.length).toBeGreaterThan(100);
  expect(upstream.filter((name) => !ours.includes(name))).toEqual([]);
});
