import { AwsError, type AwsRequest, type Layer } from '../protocol.js';

export interface TokenBucket {
  readonly burst: number;
  readonly perSecond: number;
}

/** An account has these for each ELB API. */
export type ElbBuckets = Readonly<
  Record<'account' | 'reads' | 'writes' | 'registrations' | 'creations', TokenBucket>
>;

export const ELB_BUCKETS: ElbBuckets = {
  account: { burst: 40, perSecond: 10 },
  reads: { burst: 40, perSecond: 10 },
  writes: { burst: 20, perSecond: 3 },
  registrations: { burst: 20, perSecond: 4 },
  creations: { burst: 10, perSecond: 0.2 },
};

export function elbCategory({ action, mutating }: AwsRequest): keyof ElbBuckets {
  if (!mutating) return 'reads';
  if (/^(Register|Deregister)/.test(action)) return 'registrations';
  return /^(CreateLoadBalancer|SetSubnets)$/.test(action) ? 'creations' : 'writes';
}

/** A request takes a token from each of its buckets, which go by name, or from none. */
export function throttling(bucketsOf: (request: AwsRequest) => [string, TokenBucket][]): Layer {
  const levels = new Map<string, { tokens: number; at: number }>();
  return (request, next) => {
    const now = performance.now();
    const filled = bucketsOf(request).map(([name, { burst, perSecond }]) => {
      const key = `${request.service}:${name}`;
      const last = levels.get(key) ?? { tokens: burst, at: now };
      return { key, tokens: Math.min(burst, last.tokens + ((now - last.at) / 1000) * perSecond) };
    });
    if (filled.some(({ tokens }) => tokens < 1)) throw throttled(request);
    for (const { key, tokens } of filled) levels.set(key, { tokens: tokens - 1, at: now });
    return next(request);
  };
}

function throttled({ service }: AwsRequest): AwsError {
  if (service === 'ec2')
    return new AwsError('RequestLimitExceeded', 'Request limit exceeded.', 503);
  return new AwsError(service === 'kms' ? 'ThrottlingException' : 'Throttling', 'Rate exceeded');
}
