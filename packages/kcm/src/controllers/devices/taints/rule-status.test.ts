import { expect, it } from 'vitest';
import { ruleConditions } from './rule-status.js';

const type = 'EvictionInProgress';
const conditionsOf = (effect: string, pending: string[], evicted: number, before?: object) =>
  ruleConditions(
    {
      metadata: { generation: 2 },
      spec: { taint: { effect } },
      status: before && { conditions: [{ type, ...before }] },
    },
    () => ({ publishedDevices: 3, allocatedDevices: 1, pending, evicted }),
    0,
  );

it.each([
  [
    'NoExecute',
    ['a', 'a', 'b'],
    1,
    'True',
    'PodsPendingEviction',
    /1 pod,.* 3 pods in 2 namespaces/,
  ],
  ['NoExecute', [], 2, 'False', 'Completed', /2 pods/],
  ['NoExecute', [], 0, 'False', 'NotStarted', /0 pods/],
  ['None', ['a'], 0, 'False', 'NoEffect', /3 published .* 1 allocated .* 1 pod in 1 namespace/],
  ['NoSchedule', ['a'], 0, 'False', 'OtherEffect', /NoSchedule/],
  ['Newer', ['a'], 0, 'False', 'OtherEffect', /Newer/],
])('%s with pods in %j and %i evicted', (effect, pending, evicted, status, reason, words) => {
  const message: unknown = expect.stringMatching(words);
  expect(conditionsOf(effect, pending, evicted)).toMatchObject([
    { type, status, reason, message, observedGeneration: 2 },
  ]);
});

it.each([
  ['a trial is not counted again', 'None', ['a'], 'False', 2, 'Earlier'],
  ['unless the rule was edited', 'None', ['a'], 'False', 1, 'NoEffect'],
  ["another leader's result stays", 'NoExecute', [], 'False', 2, 'Earlier'],
  ['until a pod is due', 'NoExecute', ['a'], 'False', 2, 'PodsPendingEviction'],
  ['pods that left by themselves end it', 'NoExecute', [], 'True', 2, 'NotStarted'],
])('%s', (_, effect, pending, status, observedGeneration, reason) => {
  const before = { status, observedGeneration, reason: 'Earlier' };
  expect(conditionsOf(effect, pending, 0, before)).toMatchObject([{ reason }]);
});
