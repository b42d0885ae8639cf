import { exponentialBuckets, type Metrics } from '../support/metrics.js';

interface Step<Result = string> {
  readonly result: Result;
  readonly ms: number;
}

/** How one request to the serving port was judged, and how long each step took. */
export interface Judgement {
  readonly authentication: Step<'success' | 'failure'>;
  /** Absent for a caller whose credentials were refused. */
  readonly authorization?: Step<'allowed' | 'no-opinion'>;
}

export function accessMetrics(metrics: Metrics): (judgement: Judgement) => void {
  const step = (name: string, counter: string, verb: string): ((step: Step) => void) => {
    const [labelNames, buckets] = [['result'], exponentialBuckets(0.001, 2, 15)];
    const attempts = metrics.counter({
      name: counter,
      help: `Callers that were ${verb}.`,
      labelNames,
    });
    const duration = metrics.histogram({
      name: `${name}_duration_seconds`,
      help: `Time until a caller was ${verb}.`,
      labelNames,
      buckets,
    });
    return ({ result, ms }) => {
      attempts.inc({ result });
      duration.observe({ result }, ms / 1000);
    };
  };
  const authenticated = step('authentication', 'authentication_attempts', 'identified');
  const authorized = step('authorization', 'authorization_attempts_total', 'checked for rights');
  return ({ authentication, authorization }) => {
    authenticated(authentication);
    if (authorization) authorized(authorization);
  };
}
