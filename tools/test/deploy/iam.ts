// Evaluates the resources and conditions of a shipped policy, by IAM's documented rules.
import { ACCOUNT_ID, type AwsRequest, REGION, type TestAws } from '../../src/aws/index.js';
import { AwsError, iamAction, strings, structures } from '../../src/aws/protocol.js';
import { SHIPPED_POLICIES, type Statement } from '../../src/aws/shipped-policies.js';

type Tags = readonly { Key?: string; Value?: string }[];
type Keys = Record<string, string | undefined>;

const EC2_TYPES: Keys = {
  sg: 'security-group',
  rtb: 'route-table',
  i: 'instance',
  vol: 'volume',
  vpc: 'vpc',
};
const CREATED: Keys = { CreateSecurityGroup: 'sg-new', CreateVolume: 'vol-new' };

function keysOf(prefix: string, tags: Tags = []): Keys {
  return Object.fromEntries(tags.map(({ Key = '', Value }) => [`${prefix}/${Key}`, Value]));
}

function resourcesOf({ service, action, params }: AwsRequest): string[] {
  if (service === 'ec2') {
    const { GroupId, RouteTableId, VolumeId, VpcId } = params;
    const instance = action === 'CreateRoute' ? undefined : params.InstanceId;
    const ids = [CREATED[action], GroupId, RouteTableId, VolumeId, VpcId, instance];
    return [...ids, ...strings(params, 'ResourceId')].flatMap((id) => id ?? []);
  }
  const { ListenerArn, LoadBalancerArn, TargetGroupArn, LoadBalancerName, Name } = params;
  const one = ListenerArn ?? LoadBalancerArn ?? TargetGroupArn ?? LoadBalancerName ?? Name;
  const lists = ['ResourceArns.member', 'LoadBalancerNames.member'];
  return one ? [one] : lists.flatMap((list) => strings(params, list));
}

function arnOf({ service }: AwsRequest, id: string): string {
  // moto names an NLB's listener as if it were an ALB's.
  if (id.startsWith('arn:')) return id.replace(':listener/app/', ':listener/net/');
  return service === 'ec2'
    ? `arn:aws:ec2:${REGION}:${ACCOUNT_ID}:${EC2_TYPES[id.split('-')[0]!] ?? ''}/${id}`
    : `arn:aws:elasticloadbalancing:${REGION}:${ACCOUNT_ID}:loadbalancer/${id}`;
}

async function tagsOf(
  aws: TestAws,
  { service }: AwsRequest,
  id: string,
): Promise<Tags | undefined> {
  if (service === 'ec2')
    return (await aws.ec2.describeTags({ Filters: [{ Name: 'resource-id', Values: [id] }] })).Tags;
  const reply = await (
    service === 'elb'
      ? aws.elb.describeTags({ LoadBalancerNames: [id] })
      : aws.elbv2.describeTags({ ResourceArns: [id] })
  ).catch(() => undefined);
  return reply?.TagDescriptions?.[0]?.Tags;
}

function allows(
  { Action, Resource, Condition = {} }: Statement,
  action: string,
  arn: string,
  keys: Keys,
) {
  const matches = (pattern: string) =>
    new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(arn);
  const holds = (operator: string, key: string, wanted: string | readonly string[]) =>
    operator === 'Null'
      ? String(keys[key] === undefined) === wanted
      : operator === 'StringEquals' && [wanted].flat().some((value) => value === keys[key]);
  return (
    Action.includes(action) &&
    [Resource].flat().some(matches) &&
    Object.entries(Condition).every(([operator, tests]) =>
      Object.entries(tests).every(([key, wanted]) => holds(operator, key, wanted)),
    )
  );
}

/** Denies what these files do not allow for the cluster, and returns the growing list of denials. */
export function enforcePolicies(aws: TestAws, clusterId: string, ...files: string[]): string[] {
  const text = JSON.stringify(files.flatMap((file) => SHIPPED_POLICIES.get(file)));
  const statements = JSON.parse(text.replaceAll('CLUSTER_ID', clusterId)) as Statement[];
  const denials: string[] = [];

  async function denialOf(request: AwsRequest): Promise<string | undefined> {
    const { service, action, params, mutating } = request;
    const newTags = structures(
      params,
      service === 'ec2' ? 'TagSpecification.1.Tag' : 'Tags.member',
    );
    const [prefix = ''] = iamAction(request).split(':');
    for (const id of mutating ? resourcesOf(request) : ['arn:any']) {
      const arn = arnOf(request, id);
      const keys = {
        ...keysOf('aws:RequestTag', newTags),
        ...(mutating && keysOf('aws:ResourceTag', await tagsOf(aws, request, id))),
      };
      const asks: [string, Keys][] = [[iamAction(request), keys]];
      // Tags in a create need the tagging action too.
      if (action.startsWith('Create') && newTags.length > 0 && id !== params.VpcId) {
        const tagging = service === 'ec2' ? 'CreateTags' : 'AddTags';
        asks.push([`${prefix}:${tagging}`, { ...keys, [`${prefix}:CreateAction`]: action }]);
      }
      const denied = asks.find(
        ([name, known]) => !statements.some((each) => allows(each, name, arn, known)),
      );
      if (denied) return `${denied[0]} on ${arn}`;
    }
    return mutating && resourcesOf(request).length === 0 ? `${action} on nothing known` : undefined;
  }

  aws.faults.intercept(
    () => true,
    async (request, next) => {
      const denial = await denialOf(request);
      if (!denial) return next(request);
      denials.push(denial);
      throw new AwsError(
        request.service === 'ec2' ? 'UnauthorizedOperation' : 'AccessDenied',
        denial,
        403,
      );
    },
  );
  return denials;
}
