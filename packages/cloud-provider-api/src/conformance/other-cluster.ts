// A second cluster in the same account has Services of the same names, and routes of its own.

import assert from 'node:assert/strict';
import type { CloudService } from '../objects.js';
import { listing } from './orphans.js';
import { addRoute } from './routes.js';
import { only, type Rule, rulesOf } from './rule.js';
import { addressOf, deleting, ensuring, renamed, serve, serviceOf } from './services.js';
import { expectEqual, given, type Trial } from './trial.js';

async function otherCluster(trial: Trial): Promise<Trial> {
  return trial.anotherProcess(given(await trial.cloud.addCluster?.()));
}

/** As `serviceOf(trial)` in namespace and name. */
function namesake(trial: Trial): CloudService {
  const { namespace, name } = serviceOf(trial).metadata;
  return renamed(serviceOf(trial, 2), namespace, name);
}

export const otherClusterRules: Rule[] = only({ hook: 'addCluster' }, [
  ...rulesOf(['loadBalancers'], {
    async "another cluster's Service of the same name has a load balancer of its own"(trial) {
      const [other, node] = [await otherCluster(trial), await trial.cloud.startMachine()];
      const [theirs, service] = [await serve(other, namesake(trial)), serviceOf(trial)];
      expectEqual(await addressOf(trial, service), undefined, "get found the other cluster's");
      await trial.expectNoEffect(async () => {
        await trial.complete(ensuring(trial, service, [node]));
        await other.expectSettled(
          ensuring(other, theirs.service, theirs.nodes),
          'ensure changed it',
        );
        await trial.complete(deleting(trial, service));
      }, "the other cluster's load balancer was harmed");
    },
  }),

  ...rulesOf(['routes'], {
    async "another cluster's routes are not listed"(trial) {
      const other = await otherCluster(trial);
      await addRoute(other, 2);
      const { node, route } = await addRoute(trial);
      assert.deepEqual(await trial.use('routes').list([node], trial.readingCall), [route]);
    },
  }),

  ...rulesOf(['orphans', 'loadBalancers'], {
    async "another cluster's resources are neither listed nor deleted"(trial) {
      const [other, orphans] = [await otherCluster(trial), trial.use('orphans')];
      await serve(other, namesake(trial));
      expectEqual(await orphans.list(listing(), trial.readingCall), [], 'they were listed');
      const theirs = await other.use('orphans').list(listing(), trial.readingCall);
      await trial.expectNoEffect(
        () => trial.complete((call) => orphans.delete(theirs, listing(), call)),
        'they were deleted',
      );
    },
  }),

  ...only(
    { appliesTo: (trial) => trial.use('orphans').isOtherCluster !== undefined },
    rulesOf(['orphans'], {
      async "isOtherCluster tells another cluster's Nodes from its own"(trial) {
        const other = await otherCluster(trial);
        for (const { cluster } of [trial, other]) {
          const nodes = [await cluster.startMachine()];
          const isOther = await trial.use('orphans').isOtherCluster?.(nodes, trial.readingCall);
          assert.equal(isOther, cluster === other.cluster);
        }
      },
    }),
  ),
]);
