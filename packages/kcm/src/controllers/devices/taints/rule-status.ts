import { findCondition, withCondition } from '@outtree/controller-framework';
import type { Condition, DeviceTaintRule } from '../../../kinds.js';
import { counted } from '../../../waits.js';

const TYPE = 'EvictionInProgress';

/** What a rule selects, and what it does or would do as NoExecute. */
export interface Reach {
  readonly publishedDevices: number;
  readonly allocatedDevices: number;
  /** The namespace of each pod that is yet to be evicted. */
  readonly pending: readonly string[];
  /** Since this leader began. */
  readonly evicted: number;
}

/** The rule's conditions as they should be. Finding its reach is costly, and not always needed. */
export function ruleConditions(
  { metadata, spec, status }: DeviceTaintRule,
  reach: () => Reach,
  now: number,
): readonly Condition[] | undefined {
  const { effect } = spec.taint;
  const current = findCondition(status?.conditions, TYPE);
  const isAtRest =
    current?.status === 'False' && current.observedGeneration === metadata.generation;
  // A trial is reported once for each edit of the rule.
  if (isAtRest && effect !== 'NoExecute') return status?.conditions;
  const verdict = verdictOn(effect, reach);
  // What an earlier leader completed is not undone by our not having seen it.
  if (isAtRest && verdict.reason === 'NotStarted') return status?.conditions;
  const wanted = { type: TYPE, status: 'False', observedGeneration: metadata.generation };
  return withCondition<Condition>(status?.conditions, { ...wanted, ...verdict }, now);
}

function verdictOn(effect: string, reach: () => Reach): Partial<Condition> {
  if (effect !== 'NoExecute' && effect !== 'None')
    return { reason: 'OtherEffect', message: `The effect ${effect} evicts no pod` };
  const { publishedDevices, allocatedDevices, pending, evicted } = reach();
  const pods = `${counted(pending.length, 'pod')} in ${counted(new Set(pending).size, 'namespace')}`;
  if (effect === 'None') {
    const devices = `${counted(publishedDevices, 'published device')} and ${counted(allocatedDevices, 'allocated device')}`;
    const message = `The rule selects ${devices}. As NoExecute it would evict ${pods}. This is counted once for each edit of the rule`;
    return { reason: 'NoEffect', message };
  }
  const done = `This leader has evicted ${counted(evicted, 'pod')}`;
  if (pending.length > 0)
    return {
      status: 'True',
      reason: 'PodsPendingEviction',
      message: `${done}, and has yet to evict ${pods}`,
    };
  return { reason: evicted > 0 ? 'Completed' : 'NotStarted', message: done };
}
