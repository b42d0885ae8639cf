import type { Allowance, RemovalLimits } from '../changes/removal-limit.js';
import { type Flag, splitList, splitPair } from '../flags/flag.js';
import { didYouMean } from '../support/suggest.js';
import { parseDuration } from '../values/duration.js';
import type { Controller } from '../manager/controller.js';

interface Removal {
  readonly reason: string;
  readonly controller: string;
  readonly meaning: string;
}

export function removalsOf(controllers: readonly Controller<never>[]): Removal[] {
  return controllers.flatMap((each) =>
    Object.entries((!each.cloudOnly && each.removals) || {}).map(([reason, meaning]) => {
      return { reason, controller: each.name, meaning };
    }),
  );
}

/** It takes only the reasons that a controller declares, since a misspelt one would limit nothing. */
export function removalLimitsFlag(controllers: readonly Controller<never>[]): Flag<RemovalLimits> {
  const reasons = [...new Set(removalsOf(controllers).map(({ reason }) => reason))];
  const known = (given: string): string => {
    const reason = reasons.find((each) => each.toLowerCase() === given.toLowerCase());
    if (reason) return reason;
    const hint = didYouMean(given, reasons) || `; the reasons are: ${reasons.join(', ') || 'none'}`;
    throw new SyntaxError(`nothing is removed for the reason ${JSON.stringify(given)}${hint}`);
  };
  return {
    type: 'reason=count/period,...',
    help: 'The most removals for a reason in any such period. Further ones are held until the period allows them, or they are released.',
    default: new Map(),
    defaultText: '',
    parse: (texts) =>
      new Map(
        splitList(texts)
          .map(splitPair)
          .map(([reason, text]) => [known(reason), parseAllowance(text)]),
      ),
  };
}

function parseAllowance(text: string): Allowance {
  const [, count, period] = /^(\d+)\s*\/\s*(\S+)$/.exec(text) ?? [];
  const periodMs = period === undefined ? 0 : parseDuration(period);
  if (periodMs >= 1000) return { count: Number(count), periodMs };
  throw new SyntaxError(
    `${JSON.stringify(text)} is not a count and a period of 1s or more, as in 100/10m`,
  );
}
