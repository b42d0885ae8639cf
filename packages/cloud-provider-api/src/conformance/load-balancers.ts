import assert from 'node:assert/strict';
import { InvalidRequestError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import { changeRules, readRules } from './calls.js';
import { deleting, ensuring, serve, serviceOf } from './services.js';
import { type Request, type Rule, rulesOf } from './trial.js';

export const loadBalancerRules: Rule[] = [
  ...rulesOf(['loadBalancers'], {
    async 'get gives what ensure gave, until the delete'(trial) {
      const get = (): Promise<unknown> =>
        trial.use('loadBalancers').get(serviceOf(trial), trial.call);
      assert.equal(await get(), undefined);
      const { service } = await serve(trial);
      const ingress = service.status?.loadBalancer?.ingress;
      assert.ok(ingress?.[0]?.hostname ?? ingress?.[0]?.ip, 'ensure gave no address');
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
      const moved = { ...service, spec: serviceOf(trial, 1, 8080).spec };
      await trial.expectEffect(ensuring(trial, moved, nodes), 'the new port was ignored');
      const ingress = await trial.use('loadBalancers').get(moved, trial.call);
      assert.deepEqual(ingress, service.status?.loadBalancer?.ingress);
    },

    async 'backends follow the Nodes, by ensure and by updateBackends'(trial) {
      const joining = await trial.cloud.startMachine();
      const { service, nodes } = await serve(trial);
      const balancers = trial.use('loadBalancers');
      const ensure = (backends: readonly CloudNode[]): Request =>
        ensuring(trial, service, backends);
      const update: typeof ensure = (backends) => (call) =>
        balancers.updateBackends?.(service, backends, call) ?? ensure(backends)(call);
      for (const sync of [ensure, update]) {
        await trial.expectNoEffect(async () => {
          await trial.expectEffect(sync([...nodes, joining]), 'the new Node was ignored');
          await trial.complete(sync(nodes));
        }, 'a Node that came and went left a trace');
      }
    },

    async 'ensure refuses a Service without ports, before any change'(trial) {
      const { service, nodes } = await serve(trial);
      const portless = { ...service, spec: { ...service.spec, ports: [] } };
      await trial.expectNoEffect(
        () => assert.rejects(ensuring(trial, portless, nodes)(trial.call), InvalidRequestError),
        'the refused Service changed the cloud',
      );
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
        await Promise.all(others.map((other) => trial.complete(deleting(trial, other))));
      }, 'the cloud is not as it was with the first Service alone');
    },
  }),
  ...readRules('loadBalancers', 'get', async (trial) => {
    const { service } = await serve(trial);
    return (call) => trial.use('loadBalancers').get(service, call);
  }),
  ...changeRules('loadBalancers', 'ensure', async (trial) =>
    ensuring(trial, serviceOf(trial), [await trial.cloud.startMachine()]),
  ),
  ...changeRules('loadBalancers', 'delete', async (trial) =>
    deleting(trial, (await serve(trial)).service),
  ),
];
