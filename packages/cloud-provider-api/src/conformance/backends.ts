import assert from 'node:assert/strict';
import { InvalidRequestError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import { Labels } from '../well-known.js';
import { changeRules } from './calls.js';
import { throughGate } from './gate.js';
import { only, type Rule, rulesOf } from './rule.js';
import { addressOf, edited, ensuring, serve, serviceOf, updating } from './services.js';
import { expectEqual, given, type Trial } from './trial.js';

const hasUpdate = (trial: Trial): boolean =>
  trial.use('loadBalancers').updateBackends !== undefined;

/** The methods that set the backends. */
function syncsOf(trial: Trial): (typeof updating)[] {
  return hasUpdate(trial) ? [ensuring, updating] : [ensuring];
}

export const backendRules: Rule[] = [
  ...rulesOf(['loadBalancers'], {
    async 'backends follow the Nodes, by ensure and by updateBackends'(trial) {
      const joining = await trial.cloud.startMachine();
      const { service, nodes } = await serve(trial);
      const steps = Object.entries({
        'a Node joined': [...nodes, joining],
        'a Node left': [joining],
        'one Node took the place of another': nodes,
      });
      const original = await trial.cloud.snapshot();
      for (const sync of syncsOf(trial)) {
        for (const [event, backends] of steps) {
          const before = await trial.cloud.snapshot();
          await throughGate(trial, sync(trial, service, backends));
          assert.ok(await trial.differsFrom(before), `nothing changed when ${event}`);
          await trial.expectSettled(
            ensuring(trial, service, backends),
            `work was left when ${event}`,
          );
        }
        await trial.expectSnapshot(original, 'a Node that came and went left a trace');
      }
    },

    async 'a load balancer keeps its address, and no backend, while there is no Node'(trial) {
      const { service, nodes } = await serve(trial);
      for (const sync of syncsOf(trial)) {
        await trial.expectNoEffect(async () => {
          await trial.expectEffect(sync(trial, service, []), 'the last Node stayed a backend');
          const { ingress } = given(service.status?.loadBalancer);
          expectEqual(await addressOf(trial, service), ingress, 'the address changed');
          await trial.complete(sync(trial, service, nodes));
        }, 'it is not as before, now that the Node is back');
      }
    },

    async 'a Node with a new machine under its old name gets that as its backend'(trial) {
      const { spec } = await trial.cloud.startMachine();
      const { service, nodes } = await serve(trial);
      const replaced = nodes.map(({ metadata }) => ({ metadata, spec }));
      await trial.expectEffect(ensuring(trial, service, replaced), 'the old machine stayed');
    },

    async 'a Node without a machine does not keep the others out'(trial) {
      const [joining, ended] = [await trial.cloud.startMachine(), await trial.cloud.startMachine()];
      const { service, nodes } = await serve(trial);
      await trial.cloud.terminateMachine(ended);
      const foreign = { metadata: { name: 'foreign' }, spec: { providerID: 'another-cloud://1' } };
      const all = [trial.unknownNode, foreign, { metadata: { name: 'new' } }, ended, ...nodes];
      for (const sync of syncsOf(trial)) {
        // It may report them by rejecting, once it has done the rest.
        const attempt = (backends: CloudNode[]): Promise<unknown> =>
          Promise.allSettled([trial.complete(sync(trial, service, backends))]);
        await attempt(all);
        await trial.expectEffect(() => attempt([...all, joining]), 'the new Node was not added');
      }
    },
  }),

  ...only(
    { sparesBasic: true },
    rulesOf(['loadBalancers'], {
      async 'the order of the Nodes does not matter'(trial) {
        const second = await trial.cloud.startMachine();
        const { service, nodes } = await serve(trial);
        await trial.complete(ensuring(trial, service, [...nodes, second]));
        for (const sync of syncsOf(trial))
          await trial.expectSettled(sync(trial, service, [second, ...nodes]), 'it made changes');
      },
    }),
  ),

  ...only(
    { appliesTo: (trial) => trial.use('loadBalancers').nodeLabelsOf !== undefined },
    rulesOf(['loadBalancers'], {
      async 'only the labels that nodeLabelsOf names matter'(trial) {
        const { service, nodes } = await serve(trial);
        const named = given(trial.use('loadBalancers').nodeLabelsOf?.(service));
        const keys = [
          Labels.zone,
          Labels.region,
          Labels.instanceType,
          'node-role.kubernetes.io/control-plane',
        ];
        const added = keys
          .filter((key) => !named.includes(key))
          .map((key) => [key, 'other'] as const);
        const labelled = nodes.map(({ metadata, ...node }) => ({
          ...node,
          metadata: { ...metadata, labels: { ...metadata.labels, ...Object.fromEntries(added) } },
        }));
        await trial.expectSettled(ensuring(trial, service, labelled), 'another label made changes');
      },
    }),
  ),

  ...only(
    { hook: 'invalidAnnotations' },
    rulesOf(['loadBalancers'], {
      async 'an invalid setting stops a new load balancer, but not the backends of an old one'(
        trial,
      ) {
        const joining = await trial.cloud.startMachine();
        const { service, nodes } = await serve(trial);
        const invalid = { annotations: trial.cloud.invalidAnnotations };
        const refuse = (of: typeof service, backends: readonly CloudNode[]): Promise<void> =>
          assert.rejects(
            trial.complete(ensuring(trial, edited(of, invalid), backends)),
            InvalidRequestError,
          );
        await trial.expectNoEffect(async () => {
          await refuse(serviceOf(trial, 2), nodes);
          await refuse(service, nodes);
        }, 'the invalid setting changed the cloud');
        await trial.expectEffect(
          () => refuse(service, [...nodes, joining]),
          'the new Node was not added',
        );
      },
    }),
  ),

  ...only(
    { appliesTo: hasUpdate },
    changeRules('loadBalancers', 'updateBackends', async (trial) => {
      const successor = await trial.cloud.startMachine();
      return updating(trial, (await serve(trial)).service, [successor]);
    }),
  ),
];
