import { ADMIN_ACCESS_KEY } from '../clients.js';
import type { Account } from '../gaps/account.js';
import { answerElbv2 } from '../gaps/elbv2/index.js';
import { describeTags } from '../gaps/tags.js';
import {
  AwsError,
  type AwsReply,
  type AwsRequest,
  elbReply,
  type Layer,
  type Send,
  strings,
} from '../protocol.js';
import { selectFromList } from './old-lists.js';

/** Answers a read as things stood when it was made. */
type Past = (read: AwsRequest) => AwsReply;

/** Some reads, the writes that change their answers, and how to keep the answers of now. */
interface Subject {
  readonly reads: RegExp;
  readonly writes: RegExp;
  /** Each classic load balancer has a history of its own. */
  readonly byName?: boolean;
  keep(account: Account, describe: (action: string) => Promise<AwsReply>): Past | Promise<Past>;
}

function list(action: string): Subject['keep'] {
  return async (_, describe) => {
    const all = await describe(action);
    return (read) => selectFromList(all, read);
  };
}

function ofOneClassic(action: string, writes: RegExp): Subject {
  return {
    reads: new RegExp(`^elb:${action}$`),
    writes,
    byName: true,
    async keep(_, describe) {
      const reply = await describe(action).catch((error: unknown) => error as Error);
      return () => {
        if (reply instanceof Error) throw reply;
        return reply;
      };
    },
  };
}

const SUBJECTS: readonly Subject[] = [
  {
    reads: /^elbv2:/,
    writes: /^elbv2:/,
    keep(account) {
      const { elbv2, tags } = account;
      const then = { ...account, ...structuredClone({ elbv2, tags }) };
      return (read) => answerElbv2(then, read);
    },
  },
  {
    reads: /^elb:DescribeTags$/,
    writes: /^elb:(\w+Tags|(Create|Delete)LoadBalancer)$/,
    keep(account) {
      const tags = structuredClone(account.tags);
      return ({ action, params }) => {
        const member = strings(params, 'LoadBalancerNames.member').map((name) => {
          if (tags.has(name)) return { LoadBalancerName: name, Tags: describeTags(tags, name) };
          throw new AwsError('LoadBalancerNotFound', `There is no Load Balancer named '${name}'`);
        });
        return elbReply(action, { TagDescriptions: { member } });
      };
    },
  },
  { reads: /^elb:DescribeLoadBalancers$/, writes: /^elb:/, keep: list('DescribeLoadBalancers') },
  ofOneClassic('DescribeLoadBalancerAttributes', /^elb:(Modify|(Create|Delete)LoadBalancer$)/),
  ofOneClassic('DescribeLoadBalancerPolicies', /^elb:(Create|Delete)LoadBalancer(Policy)?$/),
  {
    reads: /^ec2:DescribeSecurityGroups$/,
    writes: /^ec2:.*(SecurityGroup|Tags)/,
    keep: list('DescribeSecurityGroups'),
  },
  {
    reads: /^ec2:DescribeRouteTables$/,
    writes: /^ec2:.*(Route|Tags)/,
    keep: list('DescribeRouteTables'),
  },
];

/**
 * While `lagMs` gives more than 0, keeps what reads would have said before each write, the test's
 * own too. A read then gets what stood before the oldest write that is still too recent.
 */
export function laggingReads(account: Account, lagMs: () => number): Layer {
  let history: { subject: Subject; name?: string; until: number; past: Past }[] = [];

  return async (request, next) => {
    history = history.filter(({ until }) => performance.now() - until < lagMs());
    if (lagMs() === 0) return next(request);
    const call = `${request.service}:${request.action}`;
    const nameIn = ({ byName }: Subject): string | undefined =>
      byName ? request.params.LoadBalancerName : undefined;

    if (request.mutating) {
      for (const subject of SUBJECTS.filter(({ writes }) => writes.test(call))) {
        const name = nameIn(subject);
        const past = await subject.keep(account, (action) => describe(request, next, action, name));
        history.push({ subject, name, until: performance.now(), past });
      }
    } else if (request.accessKey !== ADMIN_ACCESS_KEY) {
      const oldest = history.find(
        ({ subject, name }) => subject.reads.test(call) && name === nameIn(subject),
      );
      if (oldest) return oldest.past(request);
    }
    return next(request);
  };
}

async function describe(
  like: AwsRequest,
  next: Send,
  action: string,
  name: string | undefined,
): Promise<AwsReply> {
  const params = {
    Action: action,
    Version: like.params.Version ?? '',
    ...(name !== undefined && { LoadBalancerName: name }),
  };
  return next({ ...like, action, params, mutating: false });
}
