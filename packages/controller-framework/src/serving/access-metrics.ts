import { exponentialBuckets, type Metrics } from '../support/metrics.js';

/** How one request to the serving port was judged, and how long each step took. */
export interface Judgement {
  readonly authentication: { readonly result: 'success' | 'failure'; readonly ms: number };
  /** Absent for a caller whose credentials were refused. */
  readonly authorization?: { readonly result: 'allowed' | 'no-opinion'; readonly ms: number };
}

export function accessMetrics(metrics: Metrics): (judgement: Judgement) => void {
  const step = (name: string, counter: string, verb: string) => {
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
    return ({ result, ms }: { result: string; ms: number }): void => {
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
