import assert from 'node:assert/strict';
import { isIP } from 'node:net';
import { InvalidRequestError } from '../errors.js';
import { changeRules, readRules } from './calls.js';
import { only, type Rule, rulesOf } from './rule.js';
import {
  addressOf,
  deleting,
  edited,
  ensuring,
  portOf,
  renamed,
  serve,
  serviceOf,
} from './services.js';
import { expectEqual, type Request } from './trial.js';

const MOVED = { ports: [portOf(8080, 30_001)] };

/** As long as they can be. */
const [SPACE, NAME] = [`${'n'.repeat(61)}-a`, `${'s'.repeat(61)}-a`];
const LOOKALIKES: Readonly<
  Record<string, readonly (readonly [namespace: string, name: string])[]>
> = {
  'of one name in two namespaces': [
    ['shop', 'web'],
    ['blog', 'web'],
  ],
  'whose long names differ only at the end': [
    [SPACE, NAME],
    [SPACE, NAME.replace(/a$/, 'b')],
    [SPACE.replace(/a$/, 'b'), NAME],
  ],
  'whose names run into each other': [
    ['shop-eu', 'web'],
    ['shop', 'eu-web'],
    ['shop-e', 'uweb'],
    ['shop-eu', 'we'],
  ],
};

export const loadBalancerRules: Rule[] = [
  ...rulesOf(['loadBalancers'], {
    async 'get gives what ensure gave, until the delete'(trial) {
      const get = (): Promise<unknown> =>
        trial.use('loadBalancers').get(serviceOf(trial), trial.call);
      assert.equal(await get(), undefined);
      const { service } = await serve(trial);
      const ingress = service.status?.loadBalancer?.ingress ?? [];
      assert.ok(ingress[0]?.hostname ?? ingress[0]?.ip, 'ensure gave no address');
      for (const { ip, hostname } of ingress) {
        assert.ok(!ip || isIP(ip), `the IP is "${ip}"`);
        assert.ok(
          !hostname || (!isIP(hostname) && /^[a-z\d.-]+$/i.test(hostname)),
          `the hostname is "${hostname}"`,
        );
      }
      assert.deepEqual(await get(), ingress);
      await trial.complete(deleting(trial, service));
      assert.equal(await get(), undefined);
    },

    async 'ensure makes no change to a settled load balancer, even after a restart'(trial) {
      const { service, nodes } = await serve(trial);
      await trial.restart();
      assert.deepEqual(await trial.changesOf(ensuring(trial, service, nodes)), []);
    },

    async 'ensure follows a change of port, at the same address'(trial) {
      const { service, nodes } = await serve(trial);
      const moved = edited(service, MOVED);
      await trial.expectEffect(ensuring(trial, moved, nodes), 'the new port was ignored');
      const ingress = await trial.use('loadBalancers').get(moved, trial.call);
      assert.deepEqual(ingress, service.status?.loadBalancer?.ingress);
    },

    async 'ensure and get read the cloud, and not what they remember'(trial) {
      const { service, nodes } = await serve(trial);
      const other = await trial.anotherProcess();
      await trial.expectNoEffect(async () => {
        await other.complete(ensuring(other, edited(service, MOVED), []));
        await trial.complete(ensuring(trial, service, nodes));
      }, "someone else's edit was not undone");
      await addressOf(trial, service);
      await other.complete(deleting(other, service));
      expectEqual(await addressOf(trial, service), undefined, 'get gave a dead address');
    },

    async 'a Service can have a load balancer again after the delete'(trial) {
      const { service, nodes } = await serve(trial);
      await trial.expectNoEffect(async () => {
        await trial.complete(deleting(trial, service));
        await trial.complete(ensuring(trial, service, nodes));
      }, 'the second one is not like the first');
    },

    async 'delete changes nothing for a Service that never had a load balancer'(trial) {
      await serve(trial);
      await trial.expectNoEffect(
        () => trial.complete(deleting(trial, serviceOf(trial, 2))),
        "it took another Service's",
      );
    },

    async 'ensure refuses a Service without ports, before any change'(trial) {
      const { service, nodes } = await serve(trial);
      for (const each of [service, serviceOf(trial, 2)]) {
        const request = ensuring(trial, edited(each, { ports: [] }), nodes);
        await trial.expectNoEffect(
          () => assert.rejects(request(trial.call), InvalidRequestError),
          'the refused Service changed the cloud',
        );
      }
    },

    async 'delete removes everything, whatever the Service says now'(trial) {
      const { service, before } = await serve(trial);
      await trial.restart();
      const metadata = { ...service.metadata, annotations: {} };
      await trial.complete(deleting(trial, { metadata, spec: { type: 'ClusterIP' } }));
      await trial.expectSnapshot(before, 'something was left behind');
    },

    async 'delete removes what an unfinished ensure made'(trial) {
      const service = serviceOf(trial);
      const prepare = async (): Promise<Request> =>
        ensuring(trial, service, [await trial.cloud.startMachine()]);
      const changes = await trial.changesOf(await prepare());
      for (const [index, { action, resource }] of changes.entries()) {
        await trial.startOver();
        const ensure = await prepare();
        await trial.expectNoEffect(async () => {
          await trial.crashAfter(index + 1, ensure);
          await trial.complete(deleting(trial, service));
        }, `a crash after "${action} ${resource}" leaked something`);
      }
    },

    async 'other Services come and go, side by side, without harming a load balancer'(trial) {
      const { nodes } = await serve(trial);
      const others = [serviceOf(trial, 2), serviceOf(trial, 3)];
      await trial.expectNoEffect(async () => {
        await Promise.all(others.map((other) => trial.complete(ensuring(trial, other, nodes))));
        for (const other of others)
          await trial.expectSettled(ensuring(trial, other, nodes), 'one undid the work of another');
        await Promise.all(others.map((other) => trial.complete(deleting(trial, other))));
      }, 'the cloud is not as it was with the first Service alone');
    },
  }),
  ...Object.entries(LOOKALIKES).flatMap(([title, names]) =>
    rulesOf(['loadBalancers'], {
      async [`Services ${title} have a load balancer each`](trial) {
        const [first, ...others] = names.map((pair, index) =>
          renamed(serviceOf(trial, index + 1), ...pair),
        );
        const { service, nodes } = await serve(trial, first);
        for (const other of others) {
          const confused = `it was confused with ${other.metadata.namespace}/${other.metadata.name}`;
          expectEqual(await addressOf(trial, other), undefined, confused);
          await trial.expectNoEffect(async () => {
            const { ingress } = await trial.complete(ensuring(trial, other, nodes));
            assert.notDeepEqual(ingress, service.status?.loadBalancer?.ingress, confused);
            await trial.expectSettled(ensuring(trial, service, nodes), confused);
            await trial.complete(deleting(trial, other));
          }, confused);
        }
      },
    }),
  ),
  ...only(
    { appliesTo: (trial) => trial.use('loadBalancers').serves !== undefined },
    rulesOf(['loadBalancers'], {
      async 'serves accepts an ordinary Service, before and after it has an address'(trial) {
        for (const service of [serviceOf(trial), (await serve(trial)).service])
          assert.equal(trial.use('loadBalancers').serves?.(service), true);
      },
    }),
  ),
  ...readRules('loadBalancers', 'ensure with nothing to do', async (trial) => {
    const { service, nodes } = await serve(trial);
    return async (call) => (await ensuring(trial, service, nodes)(call)).ingress;
  }),
  ...readRules('loadBalancers', 'get', async (trial) => {
    const { service } = await serve(trial);
    return (call) => trial.use('loadBalancers').get(service, call);
  }),
  ...changeRules('loadBalancers', 'ensure', async (trial) =>
    ensuring(trial, serviceOf(trial), [await trial.cloud.startMachine()]),
  ),
  ...changeRules('loadBalancers', 'ensure of an edit', async (trial) => {
    const successor = await trial.cloud.startMachine();
    return ensuring(trial, edited((await serve(trial)).service, MOVED), [successor]);
  }),
  ...changeRules('loadBalancers', 'delete', async (trial) =>
    deleting(trial, (await serve(trial)).service),
  ),
];
