import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '@outtree/controller-framework';
import { writeLaunchers } from './launchers.js';
import { migrationSteps } from './migration-steps.js';
import { type Sandbox, startSandbox } from './sandbox.js';
import { type Step, takeStep } from './step.js';
import { steps } from './steps.js';

let sandbox: Sandbox | undefined;
let stopping = false;

/** Exiting kills what was started so far, and removes its folder. */
async function exit(code: number): Promise<never> {
  stopping = true;
  await sandbox?.cluster.stop();
  process.exit(code);
}

/** Rejects when kcm or ccm ends, which neither should do. */
function managerFailure({ managers }: Sandbox): Promise<never> {
  return Promise.race(
    Object.entries(managers).map(async ([name, manager]) => {
      const code = await manager.exited;
      throw new Error(
        `${name} ended with ${code}:\n${manager.output().trimEnd().split('\n').slice(-10).join('\n')}`,
      );
    }),
  );
}

async function showSteps(started: Sandbox, shown: readonly Step[]): Promise<void> {
  for (const step of shown) {
    console.log(`\n${step.title}`);
    const lines = await takeStep(step, started);
    console.log(lines.join('\n').replace(/^/gm, '  '));
  }
}

async function explain(started: Sandbox): Promise<void> {
  const { cluster, cloud } = started;
  console.log(`
The cluster is running. In another terminal:

  ${await writeLaunchers(started)}
  kubectl get nodes,services,pods
  kcm plan
  ccm doctor

AWS is at ${cloud.aws.url}, and the cloud config is ${cloud.configFile}.
The logs are ${join(cluster.folder, '*.log')}. Ctrl-C stops it all.`);
}

async function explainMigration(started: Sandbox): Promise<void> {
  console.log(`
The cluster is running. In another terminal:

  ${await writeLaunchers(started, { asAdministrator: true })}

Then follow docs/ebs-migration.md there. Ctrl-C stops the cluster.`);
}

async function leaveManagersToUser(started: Sandbox): Promise<void> {
  const exportLine = await writeLaunchers(started, { withUpstream: true });
  for (const manager of Object.values(started.managers)) await manager.stop('SIGTERM');
  console.log(`
The cluster is running, now with no controller manager. In another terminal:

  ${exportLine}

Then kubectl, kcm, ccm, upstream-kcm and upstream-ccm run on it. Ctrl-C stops the cluster.`);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => {
    if (!stopping) void exit(sandbox && !process.argv.includes('--once') ? 0 : 130);
  });
}

try {
  const flag = { type: 'boolean' } as const;
  const { once, swap, ebs } = parseArgs({ options: { once: flag, swap: flag, ebs: flag } }).values;
  if (swap && ebs) throw new Error('give --swap or --ebs, not both');
  sandbox = await startSandbox((step) => console.log(step));
  const failure = managerFailure(sandbox);
  await Promise.race([showSteps(sandbox, ebs ? migrationSteps : steps), failure]);
  if (once) {
    console.log('\nAll of it holds.');
    await exit(0);
  }
  if (swap) await leaveManagersToUser(sandbox);
  else await Promise.all([(ebs ? explainMigration : explain)(sandbox), failure]);
} catch (error) {
  // Ctrl-C reaches the children too, and their ending must not pass for a failure.
  await new Promise((resolve) => setTimeout(resolve, 100));
  if (!(stopping as boolean)) {
    console.error(`sandbox: ${messageOf(error)}`);
    await exit(1);
  }
}
