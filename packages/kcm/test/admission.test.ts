import { FakeClock } from '@outtree/controller-framework/testing';
import { discover } from '@outtree/controller-framework';
import { expect, test } from 'vitest';
import { APIService } from '../src/controllers/housekeeping/served-kinds.js';
import { ValidatingAdmissionPolicy } from '../src/controllers/policy/admission/policy.js';
import { cluster, runKcm, useCluster } from './cluster.js';

useCluster();

function createPolicy(name: string, ...apiGroups: string[]) {
  const rule = { operations: ['CREATE'], apiGroups, apiVersions: ['v1'], resources: ['jobs'] };
  return cluster.client.create(ValidatingAdmissionPolicy, {
    metadata: { name },
    spec: {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression: 'object.nope == 1' }],
    },
  });
}

const read = (name: string) => cluster.client.get(ValidatingAdmissionPolicy, { name });
const warningsOf = async (name: string) =>
  (await read(name))?.status?.typeChecking?.expressionWarnings;

function run() {
  const clock = new FakeClock();
  const running = runKcm(['--controllers=validatingadmissionpolicy-status-controller'], clock);
  return { ...running, clock };
}

test('leaves a status that is current, whatever it says, until the policy changes', async () => {
  const { client } = cluster;
  const expressionWarnings = [{ fieldRef: 'spec.validations[0].expression', warning: 'theirs' }];
  const theirs = await client.updateStatus(
    ValidatingAdmissionPolicy,
    await createPolicy('checked', 'batch'),
    { observedGeneration: 1, typeChecking: { expressionWarnings } },
  );
  await createPolicy('new', 'batch');
  run();
  await expect.poll(() => warningsOf('new')).toHaveLength(1);
  expect((await read('checked'))?.metadata.resourceVersion).toBe(theirs.metadata.resourceVersion);

  await client.patch(ValidatingAdmissionPolicy, theirs, {
    spec: { validations: [{ expression: 'true' }] },
  });
  await expect
    .poll(async () => (await read('checked'))?.status)
    .toEqual({ observedGeneration: 2, typeChecking: {} });
});

test('waits a while for an API that is down, and holds up no other policy', async () => {
  await cluster.client.create(APIService, {
    metadata: { name: 'v1.down.example.com' },
    spec: {
      group: 'down.example.com',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: { namespace: 'default', name: 'absent' },
    },
  });
  await expect
    .poll(async () => (await discover(cluster.client)).unavailable)
    .toEqual(['down.example.com/v1']);
  await createPolicy('partly-down', 'batch', 'down.example.com');
  await createPolicy('up', 'batch');
  const running = run();
  await expect.poll(() => warningsOf('up')).toHaveLength(1);
  await expect.poll(() => running.output()).toContain('down.example.com/v1 has published no');

  await expect
    .poll(() => {
      running.clock.advance(5000);
      return warningsOf('partly-down');
    })
    .toHaveLength(1);
  expect(running.output()).toContain('Checking the policy in part');
});
