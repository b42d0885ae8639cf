import assert from 'node:assert/strict';
import type { InstanceState } from '../capabilities/instances.js';
import { InstanceNotFoundError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import { changeRules, readRules } from './calls.js';
import { type Rule, rulesOf, type Trial } from './trial.js';

const RESERVED_LABEL = /(^|\.)(kubernetes|k8s)\.io\//;
const TAGS = { team: 'storage', note: 'a=b c' };

const stateOf = (trial: Trial, node: CloudNode): Promise<InstanceState> =>
  trial.use('instances').state(node, trial.call);

export const instanceRules: Rule[] = [
  ...rulesOf(['instances'], {
    async 'metadata tells machines apart, and is stable'(trial) {
      const nodes = [await trial.cloud.startMachine(), await trial.cloud.startMachine()];
      for (const node of nodes) {
        const metadata = await trial.use('instances').metadata(node, trial.call);
        assert.equal(metadata.providerID, node.spec?.providerID);
        assert.ok(metadata.addresses.length > 0, 'the machine has no address');
        await trial.restart();
        assert.deepEqual(await trial.use('instances').metadata(node, trial.call), metadata);
      }
    },

    async 'metadata finds a new Node that has no provider ID yet'(trial) {
      const instances = trial.use('instances');
      await instances.metadata(await trial.cloud.startMachine(), trial.call);
      const { spec, ...unregistered } = await trial.cloud.startMachine();
      const { providerID } = await instances.metadata(unregistered, trial.call);
      assert.equal(providerID, spec?.providerID);
    },

    async 'metadata rejects for an unknown or terminated machine'(trial) {
      const terminated = await trial.cloud.startMachine();
      await trial.cloud.terminateMachine(terminated);
      for (const node of [trial.unknownNode, terminated]) {
        const metadata = trial.use('instances').metadata(node, trial.call);
        await assert.rejects(metadata, InstanceNotFoundError);
      }
    },

    async 'state follows the machine at once'(trial) {
      const node = await trial.cloud.startMachine();
      assert.equal(await stateOf(trial, node), 'running');
      await trial.cloud.stopMachine(node);
      assert.equal(await stateOf(trial, node), 'shutdown');
      await trial.cloud.terminateMachine(node);
      assert.match(await stateOf(trial, node), /^(terminated|not-found)$/);
    },

    async 'state calls neither an unknown nor a foreign machine terminated'(trial) {
      assert.equal(await stateOf(trial, trial.unknownNode), 'not-found');
      const providerID = trial.cloud.unknownProviderID.replace(/^[^:]*/, 'another-cloud');
      assert.equal(await stateOf(trial, { ...trial.unknownNode, spec: { providerID } }), 'foreign');
    },
  }),
  ...(['metadata', 'state'] as const).flatMap((method) =>
    readRules('instances', method, async (trial) => {
      const node = await trial.cloud.startMachine();
      return (call) => trial.use('instances')[method](node, call);
    }),
  ),

  ...rulesOf(['zones'], {
    async 'placement gives the zone, and no label that Kubernetes reserves'(trial) {
      const node = await trial.cloud.startMachine();
      const { zone, labels = {} } = await trial.use('zones').placement(node, trial.call);
      assert.equal(zone, trial.cloud.zone);
      for (const key of Object.keys(labels)) assert.doesNotMatch(key, RESERVED_LABEL);
    },

    async 'placement rejects for an unknown machine'(trial) {
      const placement = trial.use('zones').placement(trial.unknownNode, trial.call);
      await assert.rejects(placement, InstanceNotFoundError);
    },
  }),
  ...readRules('zones', 'placement', async (trial) => {
    const node = await trial.cloud.startMachine();
    return (call) => trial.use('zones').placement(node, call);
  }),

  ...rulesOf(['instanceTags'], {
    async 'remove takes only the given tags'(trial) {
      const [tags, node] = [trial.use('instanceTags'), await trial.cloud.startMachine()];
      assert.equal(await tags.add(node, { kept: 'yes' }, trial.call), true);
      await trial.expectNoEffect(async () => {
        await tags.add(node, TAGS, trial.call);
        await tags.remove(node, TAGS, trial.call);
      }, 'adding and removing tags left a difference');
    },

    async 'remove succeeds when the machine is gone'(trial) {
      await assert.doesNotReject(
        trial.use('instanceTags').remove(trial.unknownNode, TAGS, trial.call),
      );
    },
  }),
  ...(['add', 'remove'] as const).flatMap((method) =>
    changeRules('instanceTags', method, async (trial) => {
      const node = await trial.cloud.startMachine();
      if (method === 'remove') await trial.use('instanceTags').add(node, TAGS, trial.call);
      return (call) => trial.use('instanceTags')[method](node, TAGS, call);
    }),
  ),
];
