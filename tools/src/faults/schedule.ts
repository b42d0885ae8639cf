import { createHash } from 'node:crypto';

/** Each with how often it is drawn. */
const WEIGHTS = {
  'hold a watch': 8,
  'cut the watches': 3,
  'expire a watch': 3,
  'serve a stale list': 3,
  'answer 409': 4,
  'answer 429': 2,
  'answer 500': 4,
  'lose a reply': 8,
  'fail on AWS': 2,
  'lose a reply from AWS': 2,
  'kill the manager': 4,
  'pause the manager': 2,
  'restart the API server': 0.3,
  'refuse in admission': 3,
  'hang in admission': 2,
  'lag behind etcd': 2,
  'send GOAWAY': 2,
  'silence the connections': 0.2,
  'fail discovery': 1,
  'serve plain discovery': 1,
  'step the wall clock': 2,
  'restore etcd': 0.25,
};

/** Drawn only for a suite with AWS. */
const CLOUD_WEIGHTS = {
  'switch the AWS account': 4,
  'answer for AWS with a page': 4,
  'add a Node of another region': 3,
  'untag the instances': 3,
  'mistype the cluster ID': 3,
  'step the wall clock back four minutes': 3,
};

export type CloudFaultName = keyof typeof CLOUD_WEIGHTS;
export type FaultName = keyof typeof WEIGHTS | CloudFaultName;

export interface PlannedFault {
  /** It strikes at the manager's write of this number, among those for the scenario. */
  readonly atWrite: number;
  readonly name: FaultName;
  /** How long a fault that lasts does. */
  readonly ms: number;
}

export function scheduleFor(seed: number, hasCloud = false): PlannedFault[] {
  let draws = 0;
  const random = (): number =>
    createHash('sha256').update(`${seed} ${++draws}`).digest().readUInt32BE() / 2 ** 32;
  const entries = Object.entries({ ...WEIGHTS, ...(hasCloud && CLOUD_WEIGHTS) }) as [
    FaultName,
    number,
  ][];
  const total = entries.reduce((sum, [, weight]) => sum + weight, 0);
  let atWrite = 0;
  return Array.from({ length: 3 + Math.floor(random() * 5) }, () => {
    let point = random() * total;
    atWrite += 1 + Math.floor(random() ** 2 * 6);
    return {
      atWrite,
      name: entries.find(([, weight]) => (point -= weight) < 0)?.[0] ?? 'lose a reply',
      ms: Math.round(300 + random() * 1500),
    };
  });
}
