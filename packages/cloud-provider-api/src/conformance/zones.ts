import assert from 'node:assert/strict';
import type { Placement } from '../capabilities/instances.js';
import { InstanceNotFoundError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import { readRules } from './calls.js';
import { LABEL_VALUE } from './instances.js';
import { only, type Rule, rulesOf } from './rule.js';
import { given, type Trial } from './trial.js';

const RESERVED_LABEL = /(^|\.)(kubernetes|k8s)\.io\//;

const placementOf = (trial: Trial, node: CloudNode): Promise<Placement> =>
  trial.use('zones').placement(node, trial.readingCall);

export const zoneRules: Rule[] = [
  ...rulesOf(['zones'], {
    async 'placement gives the zone, and no label that Kubernetes reserves'(trial) {
      const node = await trial.cloud.startMachine();
      for (const asked of [{ ...node, spec: {} }, node]) {
        const { zone, region = '', labels = {} } = await placementOf(trial, asked);
        assert.equal(zone, trial.cloud.zone);
        for (const key of Object.keys(labels)) assert.doesNotMatch(key, RESERVED_LABEL);
        for (const value of [region, ...Object.values(labels)]) assert.match(value, LABEL_VALUE);
      }
    },

    async 'placement rejects for an unknown machine'(trial) {
      const terminated = await trial.cloud.startMachine();
      await trial.cloud.terminateMachine(terminated);
      for (const node of [trial.unknownNode, terminated])
        await assert.rejects(placementOf(trial, node), InstanceNotFoundError);
    },
  }),

  ...only(
    { hook: 'startMachineElsewhere' },
    rulesOf(['zones'], {
      async 'placement gives each machine its own zone'(trial) {
        const here = await trial.cloud.startMachine();
        const { node, zone } = given(await trial.cloud.startMachineElsewhere?.());
        assert.equal((await placementOf(trial, here)).zone, trial.cloud.zone);
        assert.equal((await placementOf(trial, node)).zone, zone);
      },
    }),
  ),

  ...only(
    { hook: 'describeMachine' },
    rulesOf(['zones'], {
      async "placement gives the machine's region"(trial) {
        const node = await trial.cloud.startMachine();
        const { region } = await placementOf(trial, node);
        assert.equal(region, (await trial.cloud.describeMachine?.(node))?.region ?? region);
      },
    }),
  ),

  ...readRules('zones', 'placement', async (trial) => {
    const node = await trial.cloud.startMachine();
    return (call) => trial.use('zones').placement(node, call);
  }),
];
