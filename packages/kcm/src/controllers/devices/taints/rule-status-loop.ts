import { generationChanged, isEqual, type Loop, reconcile } from '@outtree/controller-framework';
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
  return reconcile(rules)
    .named('device_taint_rule_status')
    .when(generationChanged)
    .onChange(rules, (before, after) => {
      if (before && before.metadata.uid !== after?.metadata.uid)
        evictions.delete(before.metadata.uid);
    })
    .watchesLater(REPORT_DELAY_MS, survey.claims, () => rules.keys())
    .watchesLater(REPORT_DELAY_MS, survey.pods, (pod) =>
      survey.hasClaims(pod) ? rules.keys() : [],
    )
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
