import assert from 'node:assert/strict';
import type { CloudNode, StringMap } from '../objects.js';
import { changeRules } from './calls.js';
import { throughGate } from './gate.js';
import { type Rule, rulesOf } from './rule.js';
import type { Request, Trial } from './trial.js';

const TAGS = { team: 'storage', note: 'a=b c' };

function adding(trial: Trial, node: CloudNode, tags: StringMap): Request {
  return async (call) => assert.equal(await trial.use('instanceTags').add(node, tags, call), true);
}

function removing(trial: Trial, node: CloudNode, tags: StringMap): Request {
  return (call) => trial.use('instanceTags').remove(node, tags, call);
}

export const instanceTagRules: Rule[] = [
  ...rulesOf(['instanceTags'], {
    async 'remove takes only the given tags'(trial) {
      const [node, other] = [await trial.cloud.startMachine(), await trial.cloud.startMachine()];
      await trial.complete(adding(trial, node, { kept: 'yes' }));
      await trial.complete(adding(trial, other, TAGS));
      await trial.expectNoEffect(async () => {
        await trial.expectEffect(adding(trial, node, TAGS), 'the second machine was not tagged');
        await trial.complete(removing(trial, node, TAGS));
      }, 'adding and removing tags left a difference');
    },

    async 'add sets each tag, and replaces an old value'(trial) {
      const node = await trial.cloud.startMachine();
      await trial.complete(adding(trial, node, TAGS));
      await trial.expectNoEffect(async () => {
        for (const [key, value] of Object.entries(TAGS))
          await trial.complete(adding(trial, node, { [key]: value }));
      }, 'a tag was missing');
      const replacing = adding(trial, node, { team: 'network' });
      await trial.expectEffect(() => throughGate(trial, replacing), 'the old value stayed');
    },

    async 'remove succeeds when the machine is gone'(trial) {
      const terminated = await trial.cloud.startMachine();
      await trial.complete(adding(trial, terminated, TAGS));
      await trial.cloud.terminateMachine(terminated);
      for (const node of [trial.unknownNode, terminated])
        await assert.doesNotReject(trial.complete(removing(trial, node, TAGS)));
    },
  }),
  ...changeRules('instanceTags', 'add', async (trial) => {
    const node = await trial.cloud.startMachine();
    return (call) => trial.use('instanceTags').add(node, TAGS, call);
  }),
  ...changeRules('instanceTags', 'remove', async (trial) => {
    const node = await trial.cloud.startMachine();
    await trial.complete(adding(trial, node, TAGS));
    return removing(trial, node, TAGS);
  }),
];
