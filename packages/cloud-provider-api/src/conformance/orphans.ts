import assert from 'node:assert/strict';
import type { ListServices } from '../capabilities/inspection.js';
import type { CloudService } from '../objects.js';
import { changeRules, readRules } from './calls.js';
import { only, type Rule, rulesOf } from './rule.js';
import { edited, ensuring, renamed, serve, serviceOf } from './services.js';
import { expectEqual } from './trial.js';

export function listing(...services: CloudService[]): ListServices {
  return () => Promise.resolve(services);
}

export const orphanRules: Rule[] = [
  ...rulesOf(['orphans', 'loadBalancers'], {
    async 'all that a vanished Service left is listed and deleted'(trial) {
      const [{ before }, orphans] = [await serve(trial), trial.use('orphans')];
      const found = await orphans.list(listing(), trial.call);
      for (const { service = 'default/web-1' } of found) assert.equal(service, 'default/web-1');
      const deleted = await trial.complete((call) => orphans.delete(found, listing(), call));
      for (const orphan of deleted)
        assert.ok(
          found.some(({ id }) => id === orphan.id),
          `${orphan.id} was not listed`,
        );
      await trial.expectSnapshot(before, 'something was left behind');
    },

    async 'what a Service still owns is neither listed nor deleted'(trial) {
      const [{ service }, orphans] = [await serve(trial), trial.use('orphans')];
      assert.deepEqual(await orphans.list(listing(service), trial.call), []);
      const retyped = edited(service, { type: 'ClusterIP' });
      assert.deepEqual(await orphans.list(listing(retyped), trial.call), []);
      await trial.expectNoEffect(async () => {
        const stale = await orphans.list(listing(), trial.call);
        assert.deepEqual(await orphans.delete(stale, listing(service), trial.call), []);
      }, 'delete trusted a stale list');
    },

    async 'a Service of the same name in another namespace is no owner, and is not harmed'(trial) {
      const [{ service, nodes }, orphans] = [await serve(trial), trial.use('orphans')];
      await trial.expectNoEffect(async () => {
        const gone = renamed(serviceOf(trial, 2), 'other', service.metadata.name);
        await trial.complete(ensuring(trial, gone, nodes));
        const found = await orphans.list(listing(service), trial.readingCall);
        await trial.complete((call) => orphans.delete(found, listing(service), call));
      }, 'the cloud is not as it was with the live Service alone');
    },

    async 'delete takes only the given orphans'(trial) {
      const [{ service, nodes }, orphans] = [await serve(trial), trial.use('orphans')];
      await trial.complete(ensuring(trial, serviceOf(trial, 2), nodes));
      const chosen = await orphans.list(listing(service), trial.readingCall);
      await trial.expectEffect((call) => orphans.delete(chosen, listing(), call), 'it took none');
      await trial.expectSettled(ensuring(trial, service, nodes), 'it harmed the other orphan');
    },

    async 'nothing is deleted when the Services cannot be listed'(trial) {
      await serve(trial);
      const found = await trial.use('orphans').list(listing(), trial.call);
      const failing: ListServices = () => Promise.reject(new Error('the API server is down'));
      await assert.rejects(trial.use('orphans').list(failing, trial.readingCall));
      await trial.expectNoEffect(
        () => assert.rejects(trial.use('orphans').delete(found, failing, trial.call)),
        'a failed list was taken for an empty one',
      );
    },
  }),

  ...only(
    { sparesBasic: true },
    rulesOf(['orphans', 'loadBalancers'], {
      async 'a Service that is created during the list is not taken for gone'(trial) {
        const [node, other] = [await trial.cloud.startMachine(), await trial.anotherProcess()];
        const services: CloudService[] = [];
        const overtaken: ListServices = async () => {
          const answer = services.splice(0, Infinity, serviceOf(trial));
          await other.complete(ensuring(other, serviceOf(trial), [node]));
          return answer;
        };
        const found = await trial.use('orphans').list(overtaken, trial.readingCall);
        expectEqual(found, [], 'it read the cloud after the Services');
      },
    }),
  ),

  ...only({ needs: ['orphans', 'loadBalancers'] }, [
    ...only(
      { sparesBasic: true },
      readRules('orphans', 'list', async (trial) => {
        await serve(trial);
        return (call) => trial.use('orphans').list(listing(), call);
      }),
    ),
    ...changeRules('orphans', 'delete', async (trial) => {
      await serve(trial);
      const found = await trial.use('orphans').list(listing(), trial.readingCall);
      return (call) => trial.use('orphans').delete(found, listing(), call);
    }),
  ]),
];
