import {
  DescribeLoadBalancerAttributesCommand,
  type LoadBalancer,
  ModifyLoadBalancerAttributesCommand,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { CloudError, type CloudService } from '@outtree/cloud-provider-api';
import { fromAwsTags, toAwsTags } from '../../tags.js';
import { PREFIX, ServiceAnnotations } from '../model/annotations.js';
import { type Attributes, DELETION_PROTECTION } from '../model/network-attributes.js';
import type { NetworkModel } from '../model/network.js';
import type { Step, Sync } from '../sync.js';
import { diffAttributes } from './diff.js';

const INITIAL_ATTRIBUTES = new Map([
  ['load_balancing.cross_zone.enabled', 'false'],
  ['access_logs.s3.enabled', 'false'],
]);

export async function syncAttributes(
  sync: Sync,
  { attributes, moreAttributes: more }: NetworkModel,
  balancer: LoadBalancer,
  isNew: boolean,
): Promise<void> {
  const actual = isNew ? INITIAL_ATTRIBUTES : await readAttributes(sync, balancer);
  const isHeld = !isNew && sync.holdsBack('attributes', diffAttributes(more, actual).length > 0);
  const usual = [...attributes].filter(([key]) => !more.has(key));
  await modifyAttributes(sync, new Map([...usual, ...(isHeld ? [] : more)]), actual, (some) =>
    sync.apply(balancerStep(balancer, some, actual)),
  );
}

/** Rejects while the NLB has deletion protection, unless an edit of the Service turns that off. */
export async function liftProtection(
  sync: Sync,
  service: CloudService,
  balancer: LoadBalancer,
): Promise<void> {
  const actual = await readAttributes(sync, balancer);
  if (actual.get(DELETION_PROTECTION) !== 'true') return;
  const asked = new ServiceAnnotations(service).pairs('attributes').get(DELETION_PROTECTION);
  if (asked?.toLowerCase() !== 'false' || sync.isDormant('attributes')) {
    throw new CloudError(
      `load balancer ${balancer.LoadBalancerName ?? ''} has deletion protection; edit ${PREFIX}attributes to have ${DELETION_PROTECTION}=false, or turn it off in AWS`,
    );
  }
  await sync.apply(balancerStep(balancer, new Map([[DELETION_PROTECTION, 'false']]), actual));
}

async function readAttributes(
  { cloud, signal }: Sync,
  { LoadBalancerArn }: LoadBalancer,
): Promise<Attributes> {
  const command = new DescribeLoadBalancerAttributesCommand({ LoadBalancerArn });
  const { Attributes: found } = await cloud.clients.elbv2.send(command, signal);
  return new Map([...INITIAL_ATTRIBUTES, ...fromAwsTags(found)]);
}

function balancerStep(
  { LoadBalancerArn, LoadBalancerName = '' }: LoadBalancer,
  wanted: Attributes,
  actual: Attributes,
): Step {
  const input = { LoadBalancerArn, Attributes: toAwsTags(wanted) };
  const command = new ModifyLoadBalancerAttributesCommand(input);
  return {
    ...attributesChange('load balancer attributes', LoadBalancerName, wanted, actual),
    command,
  };
}

/** One attribute that AWS refuses leaves the others applied. */
export function modifyAttributes(
  sync: Sync,
  wanted: Attributes,
  actual: Attributes,
  apply: (some: Attributes) => Promise<unknown>,
): Promise<void> {
  return sync.applyEach(diffAttributes(wanted, actual), (families) =>
    apply(new Map(families.flatMap((family) => [...family]))),
  );
}

export function attributesChange(
  resource: string,
  name: string,
  wanted: Attributes,
  actual: Attributes,
): Omit<Step, 'command'> {
  const before = Object.fromEntries([...actual].filter(([key]) => wanted.has(key)));
  return {
    action: 'update',
    resource,
    name,
    before,
    after: Object.fromEntries(wanted),
    api: 'elbv2',
  };
}
