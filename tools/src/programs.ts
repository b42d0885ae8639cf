import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findProgram, pinnedProgram } from '@outtree/controller-framework/testing';

function fileInTools(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

export function findMoto(): Promise<string> {
  return findProgram('moto_server', fileInTools('environments/moto.yml'));
}

/** The interpreter of the environment that moto is installed in. */
export async function findMotoPython(): Promise<string> {
  return join(dirname(await realpath(await findMoto())), 'python3');
}

/** The releases of Kubernetes that kcm is compared on. The last is the one that tests use by default. */
export const RELEASES = ['1.31', '1.32', '1.33', '1.34'];

export function findServer(
  name: 'kube-apiserver' | 'kube-controller-manager',
  release?: string,
): Promise<string> {
  const isDefault = release === undefined || release === RELEASES.at(-1);
  return pinnedProgram(
    name,
    isDefault ? undefined : fileInTools(`environments/kubernetes-${release}.yml`),
  );
}

/** The oracle for kcm. */
export function findUpstreamKcm(release?: string): Promise<string> {
  return findServer('kube-controller-manager', release);
}

/** kube-controller-manager 1.25, whose built-in AWS provider is the oracle for ccm. */
export function findUpstreamCcm(): Promise<string> {
  return findServer('kube-controller-manager', '1.25');
}

export function findDeployTool(name: 'helm' | 'prometheus'): Promise<string> {
  return findProgram(name, fileInTools('environments/deploy.yml'));
}

/** The Node.js that the stand-in for the image's base is made of. */
export function findImageNode(): Promise<string> {
  return pinnedProgram('node', fileInTools('environments/node-22.yml'));
}

/** The script that runs one of our binaries, as built, or as installed in `OUTTREE_BINARIES`. */
export function ourBinary(name: 'kcm' | 'ccm'): string {
  const installed = process.env.OUTTREE_BINARIES;
  return installed ? join(installed, name) : fileInTools(`../packages/${name}/bin/${name}.js`);
}
