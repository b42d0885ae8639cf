import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import type { ShadowReport } from '@outtree/controller-framework/component';
import {
  freePort,
  type RunningProcess,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import type { ManagerCommand } from './managers.js';

/** A cluster that a shadow runs on must have this user. */
export const SHADOW_USER = 'shadow';

export interface ShadowProcess extends RunningProcess {
  read(path: string): Promise<string>;
  report(): Promise<ShadowReport>;
}

/** Lets `SHADOW_USER` read everything, and ask what others may do. */
export async function grantReading(cluster: TestCluster): Promise<void> {
  const role = ['create', 'clusterrole', SHADOW_USER];
  await cluster.kubectl(...role, '--verb=get,list,watch', '--resource=*.*');
  for (const name of [SHADOW_USER, 'system:auth-delegator'])
    await cluster.kubectl(
      'create',
      'clusterrolebinding',
      `shadow-${name}`,
      `--clusterrole=${name}`,
      `--user=${SHADOW_USER}`,
    );
}

/** Starts one of our managers as a shadow with read-only rights, and waits until it is ready. */
export async function startShadow(
  cluster: TestCluster,
  commandWith: (flags: readonly string[]) => Promise<ManagerCommand>,
  patience: string,
): Promise<ShadowProcess> {
  const port = await freePort();
  const { program, args, env } = await commandWith([
    '--shadow',
    `--shadow-patience=${patience}`,
    `--kubeconfig=${cluster.kubeconfigFor(SHADOW_USER)}`,
    `--secure-port=${port}`,
    '--bind-address=127.0.0.1',
    '--authorization-always-allow-paths=/readyz,/metrics,/debug/shadow,/debug/reconciles',
  ]);
  const running = startProcess(program, args, { env, logFile: `${cluster.folder}/shadow.log` });
  const read = (path: string): Promise<string> => readRoute(port, path);
  await running.waitFor(
    'the shadow to be ready',
    async () => (await read('/readyz').catch(() => '')) === 'ok',
  );
  return {
    ...running,
    read,
    report: async () => JSON.parse(await read('/debug/shadow')) as ShadowReport,
  };
}

/** Reads a manager's page on loopback, where its certificate is its own. */
export function readRoute(port: number, path: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const address = { host: '127.0.0.1', port, path, rejectUnauthorized: false };
    get(address, (reply) => resolve(text(reply))).on('error', reject);
  });
}
