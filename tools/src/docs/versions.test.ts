// `nx release` versions the packages. `npm run docs` runs this file with --update, which gives
// their version to the other files that name it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { manifestIn, ROOT } from '../packaging/workspace.js';

const { version } = manifestIn(join(ROOT, 'packages/ccm'));
const IMAGE_TAG = /(?<=\/outtree:(v[\d.]+-outtree\.)?)\d[\w.-]*/g;

it.each([
  ['package.json', /(?<=^ {2}"version": ")[^"]+/gm],
  ['package-lock.json', /(?<="name": "outtree",\s+"version": ")[^"]+/g],
  ['deploy/chart/Chart.yaml', /(?<=^(version|appVersion): ).+/gm],
  ['deploy/Dockerfile', IMAGE_TAG],
  ['deploy/kubeadm/kube-controller-manager+strategic.yaml', IMAGE_TAG],
  ['deploy/kustomize/ccm/ccm.yaml', IMAGE_TAG],
  ['deploy/shadow/kcm.yaml', IMAGE_TAG],
  ['docs/doctor.md', IMAGE_TAG],
  ['docs/deploying.md', IMAGE_TAG],
  ['docs/kubeadm.md', IMAGE_TAG],
])("%s has the packages' version", async (path, place) => {
  const text = readFileSync(join(ROOT, path), 'utf8');
  expect(text).toMatch(place);
  await expect(text.replace(place, version), 'stale: run `npm run docs`').toMatchFileSnapshot(
    join(ROOT, path),
  );
});
