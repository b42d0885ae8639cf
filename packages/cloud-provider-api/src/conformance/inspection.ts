import assert from 'node:assert/strict';
import type { ListServices } from '../capabilities/inspection.js';
import type { CloudService } from '../objects.js';
import { serve, serviceOf } from './services.js';
import { type Rule, rulesOf } from './trial.js';

function listing(...services: CloudService[]): ListServices {
  return () => Promise.resolve(services);
}

export const inspectionRules: Rule[] = [
  ...rulesOf(['orphans', 'loadBalancers'], {
    async 'all that a vanished Service left is listed and deleted'(trial) {
      const [{ before }, orphans] = [await serve(trial), trial.use('orphans')];
      const found = await orphans.list(listing(), trial.call);
      await trial.complete((call) => orphans.delete(found, listing(), call));
      await trial.expectSnapshot(before, 'something was left behind');
    },

    async 'what a Service still owns is neither listed nor deleted'(trial) {
      const [{ service }, orphans] = [await serve(trial), trial.use('orphans')];
      assert.deepEqual(await orphans.list(listing(service), trial.call), []);
      await trial.expectNoEffect(async () => {
        const stale = await orphans.list(listing(), trial.call);
        assert.deepEqual(await orphans.delete(stale, listing(service), trial.call), []);
      }, 'delete trusted a stale list');
    },

    async 'nothing is deleted when the Services cannot be listed'(trial) {
      await serve(trial);
      const found = await trial.use('orphans').list(listing(), trial.call);
      const failing: ListServices = () => Promise.reject(new Error('the API server is down'));
      await trial.expectNoEffect(
        () => assert.rejects(trial.use('orphans').delete(found, failing, trial.call)),
        'a failed list was taken for an empty one',
      );
    },
  }),

  ...rulesOf(['diagnostics'], {
    async 'diagnose changes nothing, and gives each problem a remedy'(trial) {
      const nodes = [await trial.cloud.startMachine(), trial.unknownNode];
      const facts = { nodes, services: [serviceOf(trial)], routesEnabled: true };
      await trial.expectNoEffect(async () => {
        const findings = await trial.use('diagnostics').diagnose(facts, trial.call);
        for (const { status, message, remedy } of findings) {
          const isProblem = status === 'warning' || status === 'error';
          assert.ok(!isProblem || remedy, `no remedy for: ${message}`);
        }
      }, 'diagnose changed the cloud');
    },
  }),
];
