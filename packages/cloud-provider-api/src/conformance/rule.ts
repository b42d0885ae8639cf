import type { ServiceField, TestCloud } from './test-cloud.js';
import type { Capability, Trial } from './trial.js';

/** When a rule can be checked. */
export interface Conditions {
  /** False if the provider lacks the optional member that the rule is about. */
  readonly appliesTo?: (trial: Trial) => boolean;
  /** The optional member of the test cloud that the check needs. */
  readonly hook?: keyof TestCloud;
  /** The rule does not hold for a test cloud that has this among its `ignoredFields`. */
  readonly field?: ServiceField;
  /** Providers that heed only ports and Nodes have always passed without this, and still do. */
  readonly sparesBasic?: boolean;
}

/** One promise of the interface, and how to catch a provider breaking it. */
export interface Rule extends Conditions {
  readonly needs: readonly Capability[];
  readonly name: string;
  check(trial: Trial): Promise<void>;
}

/** The rules of one capability, by name. */
export function rulesOf(
  needs: readonly [Capability, ...Capability[]],
  checks: Readonly<Record<string, Rule['check']>>,
): Rule[] {
  return Object.entries(checks).map(([name, check]) => ({
    needs,
    name: `${needs[0]}: ${name}`,
    check,
  }));
}

export function only(conditions: Conditions & Partial<Pick<Rule, 'needs'>>, rules: Rule[]): Rule[] {
  return rules.map((rule) => ({ ...rule, ...conditions }));
}

/** Why a rule that applies to the provider is not checked, if it is not. */
export function reasonToSkip(
  { hook, field, sparesBasic }: Conditions,
  cloud: TestCloud,
  isBasic: boolean,
): string | undefined {
  if (hook && cloud[hook] === undefined) return `the test cloud has no ${hook}`;
  if (field && cloud.ignoredFields?.includes(field)) return `ignoredFields has ${field}`;
  if (sparesBasic && isBasic)
    return 'the provider heeds only ports and Nodes, and the test cloud has no ignoredFields';
  return undefined;
}
