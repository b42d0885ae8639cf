import {
  generationChanged,
  isEqual,
  type Loop,
  type Queue,
  reconcile,
} from '@outtree/controller-framework';
import { DeviceTaintRule } from '../../../kinds.js';
import { ruleConditions } from './rule-status.js';
import type { DeviceSurvey, Ruling } from './survey.js';

/** Each report looks at every pod that has a device. */
const REPORT_DELAY_MS = 10_000;

/** Tells in each rule's status how far its evictions are. `evictions` counts them by its UID. */
export function ruleStatusLoop(
  { rules }: Ruling,
  survey: DeviceSurvey,
  evictions: Map<string, number>,
): Loop {
  const reportSoon = (queue: Queue): void => {
    for (const name of rules.keys()) queue.add(name, REPORT_DELAY_MS);
  };
  return reconcile(rules)
    .named('device_taint_rule_status')
    .when(generationChanged)
    .onChange(rules, (before, after) => {
      if (before && before.metadata.uid !== after?.metadata.uid)
        evictions.delete(before.metadata.uid);
    })
    .onChange(survey.claims, (_before, _after, queue) => reportSoon(queue))
    .onChange(survey.pods, (before, after, queue) => {
      if ([before, after].some((pod) => pod && survey.hasClaims(pod))) reportSoon(queue);
    })
    .with(async (rule, context) => {
      const conditions = ruleConditions(
        rule,
        () => ({
          ...survey.reachOf(rule, survey.sources(context)),
          evicted: evictions.get(rule.metadata.uid) ?? 0,
        }),
        context.clock.now(),
      );
      if (isEqual(conditions, rule.status?.conditions)) return;
      const options = { subresource: 'status', ifUnchanged: true };
      await context.client.patch(DeviceTaintRule, rule, { status: { conditions } }, options);
    });
}
