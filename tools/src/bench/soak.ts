// Usage: npm run soak -- [--shadow] [MINUTES]
// Churns workloads through kcm, and fails unless its memory has stopped growing.
// With --shadow, upstream does the work and kcm is its shadow.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { isConditionTrue } from '@outtree/controller-framework';
import {
  Deployment,
  Job,
  Namespace,
  Node,
  Service,
  ServiceAccount,
} from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { percentile, upTo, USUAL_SIZE } from './benchmark.js';
import { deploymentOf, POD_SPEC, serviceOf } from './load.js';
import { PATIENCE, Rig } from './rig.js';
import { usageOf } from './usage.js';

const ALLOWED_GROWTH = 1.05;
const SAMPLE_MS = 30_000;

/** A namespace and a Node come, are used, and go. Every name is new, so no map can reuse a key. */
async function churn({ cluster, kubelets }: Rig, round: number): Promise<void> {
  const { client } = cluster;
  const metadata = { namespace: `churn-${round}`, name: `app-${round}` };
  const node = await kubelets.addNode(`passing-${round}`);
  const namespace = await client.create(Namespace, { metadata: { name: metadata.namespace } });
  await waitFor(
    'the ServiceAccount',
    () => client.get(ServiceAccount, { ...metadata, name: 'default' }),
    PATIENCE,
  );
  await client.create(Service, serviceOf(metadata));
  await client.create(Job, {
    metadata,
    spec: { completions: 3, template: { spec: { ...POD_SPEC, restartPolicy: 'Never' } } },
  });
  const deployment = await client.create(Deployment, deploymentOf(metadata, 6));
  await sleep(1000);
  await client.patch(Deployment, deployment, {
    spec: { template: { metadata: { annotations: { round: 'second' } } } },
  });
  await sleep(2000);
  await waitFor(
    'the Job',
    async () => isConditionTrue((await client.get(Job, metadata))?.status.conditions, 'Complete'),
    PATIENCE,
  );
  await client.delete(Deployment, deployment);
  await client.delete(Namespace, namespace);
  await client.delete(Node, node);
}

const { values, positionals } = parseArgs({
  options: { shadow: { type: 'boolean' } },
  allowPositionals: true,
});
const minutes = Number(positionals[0] ?? 30);
if (!(minutes >= 3)) {
  console.error('soak: give a number of minutes, at least 3');
  process.exit(1);
}
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));
const sampleCount = Math.round((minutes * 60_000) / SAMPLE_MS);
await Rig.use({ ...USUAL_SIZE, nodes: 10 }, async (rig) => {
  rig.kubelets.setPods(({ spec }) => (spec.restartPolicy === 'Never' ? 'succeeded' : undefined));
  if (values.shadow) await rig.startManager('upstream');
  const manager = await rig.startManager('ours', values.shadow ? ['--shadow'] : []);
  void manager.exited.then((code) => {
    if (samples.length === sampleCount) return;
    console.error(`soak: kcm ended with ${code}:\n${manager.output().slice(-2000)}`);
    process.exit(1);
  });
  const samples: number[] = [];
  let rounds = 0;
  for (const sample of upTo(sampleCount)) {
    for (const endsAt = performance.now() + SAMPLE_MS; performance.now() < endsAt;)
      await churn(rig, rounds++);
    samples.push(usageOf(manager).residentMiB);
    console.log(`sample ${sample + 1}: ${rounds} rounds, ${samples.at(-1)?.toFixed(0) ?? ''} MiB`);
  }
  const [middle = 0, last = 0] = [1, 2].map((third) =>
    percentile(
      samples.slice((samples.length * third) / 3, (samples.length * (third + 1)) / 3),
      0.5,
    ),
  );
  console.log(
    `The median was ${middle.toFixed(0)} MiB in the middle third, and ${last.toFixed(0)} MiB in the last.`,
  );
  if (values.shadow) {
    await manager.stop('SIGTERM');
    console.log(
      manager
        .output()
        .match(/^.*(isagreement|Summary).*$/gm)
        ?.join('\n'),
    );
  }
  process.exitCode = Number(last > middle * ALLOWED_GROWTH);
});
