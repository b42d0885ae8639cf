import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, type Server } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { pinnedProgram } from '@outtree/controller-framework/testing';
import { findDeployTool } from '../programs.js';
import { shellWord } from '../shell-word.js';
import { API_PORT } from './kubeadm.js';
import { MACHINE_ENV } from './machine.js';
import type { RealCluster } from './real-cluster.js';
import type { Command } from './run.js';

/** Leads `door`, on the host's loopback, to the API server, and resolves to the instructions. */
export async function openToUser(
  { folder, kubeconfig, controlPlane, workers }: RealCluster,
  door: Server,
  { enter, logs }: { readonly enter: Command; readonly logs: string },
): Promise<string> {
  door.on('connection', (visitor) =>
    pipeline(visitor, connect(API_PORT, controlPlane.instance.privateIp), visitor, () => undefined),
  );
  const server = `https://127.0.0.1:${(door.address() as AddressInfo).port}`;
  const outside = join(folder, 'kubeconfig');
  writeFileSync(
    outside,
    readFileSync(kubeconfig, 'utf8').replace(
      /^( +)server: .*/m,
      `$1server: ${server}\n$1tls-server-name: kubernetes`,
    ),
  );

  const bin = join(folder, 'bin');
  mkdirSync(bin);
  symlinkSync(await pinnedProgram('kubectl'), join(bin, 'kubectl'));
  symlinkSync(await findDeployTool('helm'), join(bin, 'helm'));
  const environment = Object.entries(MACHINE_ENV).map((setting) => setting.join('='));
  const nodes = [controlPlane, ...workers];
  for (const { machine } of nodes) {
    const words = ['env', '-i', ...environment, ...enter, ...machine.enter].map(shellWord);
    const script = `#!/bin/sh\nexec ${words.join(' ')} "\${@:-bash}"\n`;
    writeFileSync(join(bin, `on-${machine.name}`), script, { mode: 0o700 });
  }

  return `
The cluster is running. In another terminal:

  export KUBECONFIG=${shellWord(outside)} PATH=${shellWord(bin)}:"$PATH"
  kubectl get nodes,pods --all-namespaces
  kubectl run hello --image=busybox:1 --restart=Never --attach --rm -- busybox echo hello

${nodes.map(({ machine }) => `on-${machine.name}`).join(', ')} run a command, or a shell, on that Node.
The logs are in ${logs}. Ctrl-C removes it all.`;
}
