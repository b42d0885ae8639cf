import assert from 'node:assert/strict';
import { isIP } from 'node:net';
import type { InstanceMetadata, InstanceState } from '../capabilities/instances.js';
import { InstanceNotFoundError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import { readRules } from './calls.js';
import { isPlainFailure } from './faults.js';
import { only, type Rule, rulesOf } from './rule.js';
import { expectEqual, given, type Trial } from './trial.js';

export const LABEL_VALUE = /^([a-z\d]([\w.-]{0,61}[a-z\d])?)?$/i;
const ADDRESS_TYPE = /^((In|Ex)ternal(IP|DNS)|Hostname)$/;

const metadataOf = (trial: Trial, node: CloudNode): Promise<InstanceMetadata> =>
  trial.use('instances').metadata(node, trial.readingCall);

const stateOf = (trial: Trial, node: CloudNode): Promise<InstanceState> =>
  trial.use('instances').state(node, trial.readingCall);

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

    async 'metadata gives each machine its own addresses, in a form that Kubernetes accepts'(
      trial,
    ) {
      const seen: string[] = [];
      for (const node of [await trial.cloud.startMachine(), await trial.cloud.startMachine()]) {
        const { addresses, instanceType = '' } = await metadataOf(trial, node);
        assert.match(instanceType, LABEL_VALUE);
        for (const { type, address } of addresses) {
          assert.match(type, ADDRESS_TYPE);
          assert.ok(type.endsWith('IP') ? isIP(address) : address, `${type} is "${address}"`);
          assert.ok(!seen.includes(type + address), `the ${type} ${address} is given twice`);
          seen.push(type + address);
        }
      }
    },

    async 'the provider ID decides, whatever the Node is called'(trial) {
      const [named, meant] = [await trial.cloud.startMachine(), await trial.cloud.startMachine()];
      const { providerID } = await metadataOf(trial, { ...named, spec: meant.spec });
      assert.equal(providerID, meant.spec?.providerID);
      assert.equal(await stateOf(trial, { ...meant, metadata: { name: 'renamed' } }), 'running');
      const { spec } = trial.unknownNode;
      assert.equal(await stateOf(trial, { ...named, spec }), 'not-found');
      await assert.rejects(metadataOf(trial, { ...named, spec }), InstanceNotFoundError);
    },

    async 'metadata finds a stopped machine'(trial) {
      const node = await trial.cloud.startMachine();
      await trial.cloud.stopMachine(node);
      assert.equal((await metadataOf(trial, node)).providerID, node.spec?.providerID);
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
      for (const node of [trial.unknownNode, { ...trial.unknownNode, spec: {} }, terminated]) {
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
      const leavesNoRecord = trial.use('instances').endsWithoutRecord?.(node);
      assert.match(
        await stateOf(trial, node),
        leavesNoRecord ? /^not-found$/ : /^(terminated|not-found)$/,
      );
    },

    async 'state knows a new machine at once, also without its provider ID'(trial) {
      await stateOf(trial, await trial.cloud.startMachine());
      const node = await trial.cloud.startMachine();
      assert.equal(await stateOf(trial, node), 'running');
      assert.equal(await stateOf(trial, { ...node, spec: {} }), 'running');
    },

    async 'state rejects in an outage, though it has just had an answer'(trial) {
      const nodes = [await trial.cloud.startMachine(), trial.unknownNode];
      for (const node of nodes) await stateOf(trial, node);
      await trial.cloud.startOutage();
      for (const node of nodes) await assert.rejects(stateOf(trial, node), isPlainFailure);
    },

    async 'state calls neither an unknown nor a foreign machine terminated'(trial) {
      assert.equal(await stateOf(trial, trial.unknownNode), 'not-found');
      const providerID = trial.cloud.unknownProviderID.replace(/^[^:]*/, 'another-cloud');
      assert.equal(await stateOf(trial, { ...trial.unknownNode, spec: { providerID } }), 'foreign');
    },
  }),
  ...only(
    { hook: 'describeMachine' },
    rulesOf(['instances'], {
      async "metadata gives the machine's type and addresses, the primary one first"(trial) {
        const node = await trial.cloud.startMachine();
        const { addresses = [], instanceType } = given(await trial.cloud.describeMachine?.(node));
        const found = await metadataOf(trial, node);
        assert.equal(found.instanceType, instanceType ?? found.instanceType);
        const missing = addresses.filter(
          ({ type, address }) =>
            !found.addresses.some((each) => each.type === type && each.address === address),
        );
        expectEqual(missing, [], 'addresses are missing');
        assert.equal(found.addresses[0]?.address, (addresses[0] ?? found.addresses[0])?.address);
      },
    }),
  ),
  ...(['metadata', 'state'] as const).flatMap((method) =>
    readRules('instances', method, async (trial) => {
      const node = await trial.cloud.startMachine();
      return (call) => trial.use('instances')[method](node, call);
    }),
  ),
];
