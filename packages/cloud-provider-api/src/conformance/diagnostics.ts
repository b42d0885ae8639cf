import assert from 'node:assert/strict';
import type { Finding } from '../capabilities/inspection.js';
import type { CloudNode } from '../objects.js';
import { readRules } from './calls.js';
import { only, type Rule, rulesOf } from './rule.js';
import { serve, serviceOf } from './services.js';
import { expectEqual, given, type Trial } from './trial.js';

function diagnose(trial: Trial, nodes: readonly CloudNode[]): Promise<Finding[]> {
  const facts = { nodes, services: [serviceOf(trial)], routesEnabled: true };
  return trial.use('diagnostics').diagnose(facts, trial.readingCall);
}

async function checkEssentials(trial: Trial, nodes: readonly CloudNode[]): Promise<Finding[]> {
  return given(await trial.use('diagnostics').checkEssentials?.(nodes, trial.readingCall));
}

function expectRemedies(findings: readonly Finding[]): void {
  for (const { status, message, remedy } of findings) {
    const isProblem = status === 'warning' || status === 'error';
    assert.ok(!isProblem || remedy, `no remedy for: ${message}`);
  }
}

async function checkOutage(trial: Trial, examine: typeof diagnose): Promise<void> {
  const nodes = [await trial.cloud.startMachine()];
  await examine(trial, nodes);
  await trial.cloud.startOutage();
  const findings = await examine(trial, nodes).catch(() => undefined);
  assert.ok(!findings?.every(({ status }) => status === 'ok'), 'it found all to be well');
  expectRemedies(findings ?? []);
}

export const diagnosticsRules: Rule[] = [
  ...rulesOf(['diagnostics'], {
    async 'diagnose changes nothing, and gives each problem a remedy'(trial) {
      const nodes = [await trial.cloud.startMachine(), trial.unknownNode];
      await trial.expectNoEffect(
        async () => expectRemedies(await diagnose(trial, nodes)),
        'diagnose changed the cloud',
      );
    },
  }),
  ...only(
    { sparesBasic: true },
    rulesOf(['diagnostics'], {
      'diagnose notices an outage': (trial) => checkOutage(trial, diagnose),
    }),
  ),

  ...only(
    { appliesTo: (trial) => trial.use('diagnostics').checkEssentials !== undefined },
    rulesOf(['diagnostics'], {
      async 'checkEssentials changes nothing, and finds no error in a sound cluster'(trial) {
        for (const nodes of [[], [await trial.cloud.startMachine(), trial.unknownNode]]) {
          await trial.expectNoEffect(async () => {
            const findings = await checkEssentials(trial, nodes);
            const errors = findings.filter(({ status }) => status === 'error');
            expectEqual(errors, [], 'the host would change nothing in this cluster');
          }, 'checkEssentials changed the cloud');
        }
      },
      'checkEssentials notices an outage': (trial) => checkOutage(trial, checkEssentials),
    }),
  ),

  ...only(
    {
      needs: ['diagnostics', 'loadBalancers'],
      appliesTo: (trial) => trial.use('diagnostics').describeHealth !== undefined,
    },
    [
      ...rulesOf(['diagnostics'], {
        async 'describeHealth names the backends of just that load balancer'(trial) {
          const [{ service, nodes }, diagnostics] = [await serve(trial), trial.use('diagnostics')];
          const health = await diagnostics.describeHealth?.(service, nodes, trial.readingCall);
          assert.deepEqual(
            new Set(health?.backends.map(({ nodeName }) => nodeName)),
            new Set(nodes.map(({ metadata }) => metadata.name)),
          );
          const unserved = serviceOf(trial, 2);
          assert.equal(
            await diagnostics.describeHealth?.(unserved, nodes, trial.readingCall),
            undefined,
          );
        },
      }),
      ...readRules('diagnostics', 'describeHealth', async (trial) => {
        const { service, nodes } = await serve(trial);
        return async (call) =>
          (await trial.use('diagnostics').describeHealth?.(service, nodes, call))?.name;
      }),
    ],
  ),
];
