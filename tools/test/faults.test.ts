import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Node, ReplicaSet, Service } from '@outtree/controller-framework/kinds';
import { build, type Plugin } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
// eslint-disable-next-line @nx/enforce-module-boundaries -- the build's scripts are in no project
import { bundleOptions } from '../../scripts/bundle-options.js';
import { createClients, destroyClients, SUBJECT_ACCESS_KEY } from '../src/aws/clients.js';
import { type CloudFaultName, scheduleFor } from '../src/faults/schedule.js';
import { Trial } from '../src/faults/trial.js';
import { cloudOf, untilAllHaveAddresses } from '../src/parity/fixtures/cloud.js';
import { createService } from '../src/parity/fixtures/load-balancers.js';
import { createWorkload, editSpec, untilStatus } from '../src/parity/fixtures/workloads.js';
import type { Scenario } from '../src/parity/suite.js';
import { suite as cloud } from '../src/parity/suites/cloud.js';
import { suite as workloads } from '../src/parity/suites/workloads.js';

const TIMEOUT = { timeout: 400_000 };

const threeReplicas: Scenario = {
  name: 'three replicas',
  compare: [ReplicaSet],
  async run(world) {
    await createWorkload(world, ReplicaSet, { replicas: 3 });
    await untilStatus(world, ReplicaSet, { replicas: 3, readyReplicas: 3 });
    await editSpec(world, ReplicaSet, { replicas: 2 });
    await untilStatus(world, ReplicaSet, { replicas: 2, readyReplicas: 2 });
  },
};

/** A manager with lines of its source replaced, so that the product needs no switch for its safety. */
async function crippled(
  manager: string,
  edits: Record<string, [line: string, replacement: string]>,
) {
  const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await build({
    ...bundleOptions(`packages/${manager}`),
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    plugins: Object.entries(edits).map<Plugin>(([file, [line, replacement]]) => ({
      name: file,
      setup: (bundler) =>
        bundler.onLoad({ filter: new RegExp(`${file}$`) }, ({ path }) => {
          const source = readFileSync(path, 'utf8');
          expect(source).toContain(line);
          return { contents: source.replace(line, replacement), loader: 'ts' };
        }),
    })),
  });
  return join(folder, 'entry.mjs');
}

it('holds under a few seeded schedules', TIMEOUT, async () => {
  const trial = await Trial.start(workloads);
  onTestFinished(() => trial.stop());
  const verdicts = await Promise.all(
    [0, 5, 10, 15, 20, 25].map((seed) => trial.run(workloads.scenarios[seed]!, scheduleFor(seed))),
  );
  expect(verdicts.flatMap(({ struck }) => struck).length).toBeGreaterThan(12);
  expect([...verdicts.flatMap(({ problems }) => problems), ...trial.violations()]).toEqual([]);
});

it('finds a build without read-your-writes and without the UID precondition', TIMEOUT, async () => {
  const script = await crippled('kcm', {
    'runtime/runner.ts': ['for (const shown of unseenWrites) await shown;', ''],
    'client/client.ts': ['preconditions: preconditions(target, ifUnchanged),', ''],
  });
  const trial = await Trial.start(workloads, { script });
  onTestFinished(() => trial.stop());
  await trial.run(threeReplicas, [
    { atWrite: 2, name: 'hold a watch', ms: 3000 },
    { atWrite: 3, name: 'answer 409', ms: 0 },
  ]);
  expect(trial.violations().join('\n')).toMatch(/named no UID[^]*never wanted more than 3/);
});

const served: Scenario = {
  name: 'a load balancer with one backend',
  compare: [Service],
  async run(world) {
    await cloudOf(world).addMachine('one');
    await createService(world.client, world.namespace, 'web', 0);
    await untilAllHaveAddresses(world);
  },
};

const inTurn = (...names: CloudFaultName[]) =>
  names.map((name, index) => ({ name, atWrite: index + 1, ms: 0 }));

it('holds under each fault of the cloud', TIMEOUT, async () => {
  const trial = await Trial.start(cloud);
  onTestFinished(() => trial.stop());
  const faults = inTurn(
    'step the wall clock back four minutes',
    'switch the AWS account',
    'answer for AWS with a page',
    'add a Node of another region',
    'untag the instances',
    'mistype the cluster ID',
  );
  const { struck, problems } = await trial.run(served, faults);
  expect(struck).toHaveLength(faults.length);
  expect([...problems, ...trial.violations()]).toEqual([]);
});

it('finds a ccm that believes any account and region, and a lost backend', TIMEOUT, async () => {
  const script = await crippled('ccm', {
    'vpc-witness.ts': ['if (await this.#isSeen(signal)) return;', 'return;'],
    'nodes/fate.ts': ['atLeast: 2', 'atLeast: 99'],
    'src/regions.ts': ['return named !== undefined &&', 'return false &&'],
  });
  const trial = await Trial.start(cloud, { script });
  onTestFinished(() => trial.stop());
  const deregistered: Scenario = {
    ...served,
    async run(world) {
      await served.run(world);
      const { aws, machines } = cloudOf(world);
      const clients = createClients(aws.url, SUBJECT_ACCESS_KEY);
      const { LoadBalancerDescriptions } = await clients.elb.describeLoadBalancers({});
      const backend = {
        LoadBalancerName: LoadBalancerDescriptions![0]!.LoadBalancerName,
        Instances: [{ InstanceId: machines[0]!.id }],
      };
      await clients.elb.deregisterInstancesFromLoadBalancer(backend);
      await clients.elb.registerInstancesWithLoadBalancer(backend);
      destroyClients(clients);
    },
  };
  await trial.run(deregistered, []);
  const touched = (name: string): Scenario => ({
    name,
    compare: [],
    async run(world) {
      const { nodeName } = await cloudOf(world).addMachine(name);
      await world.until('a write to the Node', async () =>
        (await world.get(Node, nodeName))?.status.conditions?.some(
          ({ type }) => type === 'NetworkUnavailable',
        ),
      );
    },
  });
  await trial.run(touched('two'), inTurn('add a Node of another region'));
  // One side loses a Node, and so a backend.
  await trial.run(
    { ...touched('three'), adjustAws: (all) => void all.classicLoadBalancers.splice(0) },
    inTurn('switch the AWS account'),
  );
  expect(trial.violations().join('\n')).toMatch(
    /removed while it served[^]*Node stranger-\d+ was deleted[^]*Node ip-\S+ was deleted/,
  );
});
