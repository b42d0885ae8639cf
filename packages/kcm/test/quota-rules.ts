import { type Rules, rulesOf } from '../src/controllers/housekeeping/quota/rules.js';

const ON_IN_1_34 = [
  'InPlacePodVerticalScaling',
  'PodLevelResources',
  'RecoverVolumeExpansionFailure',
  'VolumeAttributesClass',
];

/** The rules of 1.34, with these gates and behaviours turned the other way. */
export function rulesWith(...flipped: string[]): Rules {
  return rulesOf({ enabled: (name) => ON_IN_1_34.includes(name) !== flipped.includes(name) });
}
