import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '@outtree/controller-framework/testing';
import { ccmCommand, kcmCommand, type ManagerCommand, SHARED_CCM_LEASE } from '../managers.js';
import { shellWord } from '../shell-word.js';
import { CCM_FLAGS, KCM_FLAGS, type Sandbox } from './sandbox.js';

/** Stands where a launcher's own arguments go. */
const GIVEN = '"$@"';

interface LauncherOptions {
  /** Upstream's managers are installed only if they are asked for. */
  readonly withUpstream?: boolean;
  /** `ccm migrate` needs more rights than the manager's own. */
  readonly asAdministrator?: boolean;
}

function scriptFor({ program, args, env = {} }: ManagerCommand): string {
  const settings = Object.entries(env).map(([name, value = '']) => `${name}=${value}`);
  const words = [...settings, program, ...args].map((word) =>
    word === GIVEN ? word : shellWord(word),
  );
  return `#!/bin/sh\nexec env ${words.join(' ')}\n`;
}

/**
 * Writes scripts that run kubectl and the managers on this sandbox, and resolves to the shell
 * command that puts them on PATH.
 */
export async function writeLaunchers(
  { cluster, cloud }: Sandbox,
  { withUpstream, asAdministrator }: LauncherOptions = {},
): Promise<string> {
  const identity = asAdministrator ? [`--kubeconfig=${cluster.kubeconfig}`] : [];
  const launchers: Record<string, ManagerCommand> = {
    kubectl: {
      program: await findProgram('kubectl'),
      args: [GIVEN],
      env: { KUBECONFIG: cluster.kubeconfig },
    },
    kcm: await kcmCommand('ours', cluster, KCM_FLAGS, [GIVEN]),
    ccm: await ccmCommand('ours', cluster, cloud, [...CCM_FLAGS, ...identity], [GIVEN]),
    ...(withUpstream && {
      'upstream-kcm': await kcmCommand('upstream', cluster, [...KCM_FLAGS, GIVEN]),
      'upstream-ccm': await ccmCommand('upstream', cluster, cloud, [
        ...CCM_FLAGS,
        SHARED_CCM_LEASE,
        GIVEN,
      ]),
    }),
  };
  const folder = join(cluster.folder, 'bin');
  mkdirSync(folder);
  for (const [name, command] of Object.entries(launchers))
    writeFileSync(join(folder, name), scriptFor(command), { mode: 0o700 });
  return `export KUBECONFIG=${shellWord(cluster.kubeconfig)} PATH=${shellWord(folder)}:"$PATH"`;
}
