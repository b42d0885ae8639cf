import { type Call, CloudConfigError, type ProviderEnvironment } from '@outtree/cloud-provider-api';
import type { Read } from './clients/batcher.js';
import { Clients } from './clients/clients.js';
import { instanceMetadata, type ReadMetadata } from './clients/instance-metadata.js';
import { OptionalActions } from './clients/optional-actions.js';
import { type Environment, withMonotonic } from './clock.js';
import { type CloudConfig, parseCloudConfig } from './config/cloud-config.js';
import { describeInstances } from './instances/instance.js';
import { ClusterTags } from './tags.js';
import { VpcWitness } from './vpc-witness.js';

interface Identity {
  readonly vpcId: string;
  readonly cluster: ClusterTags;
  /** For load balancers, when no subnet can be discovered. */
  readonly fallbackSubnetId?: string;
}

/** One cluster's place in AWS, and the means to reach it. Every capability is built on this. */
export interface Cloud extends Identity, Omit<Environment, 'config'> {
  readonly config: CloudConfig;
  readonly region: string;
  readonly clients: Clients;
  readonly optional: OptionalActions;
  readonly witness: VpcWitness;
}

interface Connection {
  /** Makes no request when the config gives the VPC and the cluster ID. */
  readonly findCloud: Read<Cloud>;
  readonly close: () => void;
}

export class OwnInstanceNotSeen extends CloudConfigError {}

const set = (keys: string): string => `set ${keys} in the [Global] section of --cloud-config`;

/** Makes no request when the config gives the region. */
export async function connect(given: ProviderEnvironment, { signal }: Call): Promise<Connection> {
  const environment = { ...given, clock: withMonotonic(given.clock) };
  const { clock, log, clusterName } = environment;
  const parsed = parseCloudConfig(environment.config);
  const metadata = instanceMetadata(parsed, process.env);
  const region = parsed.region ?? (await metadata('placement/region', set('Region'), signal));
  const config = { ...parsed, warnings: [...parsed.warnings, ...otherRegions(parsed, region)] };
  for (const warning of config.warnings) log.warn(warning);

  const clients = new Clients(region, config, environment);
  const findCloud: Read<Cloud> = async (until) => {
    const identity = await identify(config, clients, metadata, until);
    const witness = new VpcWitness(clients, identity.vpcId, region, clock);
    const optional = new OptionalActions(environment);
    return { ...identity, config, region, clients, optional, witness, clock, log, clusterName };
  };
  return { findCloud, close: () => clients.close() };
}

function otherRegions({ overrides }: CloudConfig, region: string): string[] {
  const regional = overrides.filter(({ service }) => !/^ec2(imds|metadata)$/.test(service));
  if (regional.length === 0 || regional.some((found) => found.region === region)) return [];
  return [`no ServiceOverride has Region = ${region}, so AWS's own endpoints are used`];
}

async function identify(
  { vpcId, subnetId, clusterId, usesLegacyTag }: CloudConfig,
  clients: Clients,
  metadata: ReadMetadata,
  signal: AbortSignal,
): Promise<Identity> {
  const cluster = clusterId ? new ClusterTags(clusterId, usesLegacyTag) : undefined;
  if (vpcId && cluster) return { vpcId, cluster, fallbackSubnetId: subnetId };

  const missing = [...(vpcId ? [] : ['VPC']), ...(cluster ? [] : ['KubernetesClusterID'])];
  const remedy = set(missing.join(' and '));
  const id = await metadata('instance-id', remedy, signal);
  const [own] = await describeInstances(clients.ec2, { 'instance-id': id }, signal);
  if (!own?.vpcId) {
    throw new OwnInstanceNotSeen(
      `this instance, ${id}, is not in the account and region; ${remedy}`,
    );
  }
  return {
    vpcId: vpcId ?? own.vpcId,
    cluster: cluster ?? ClusterTags.ofInstance(id, own.tags),
    fallbackSubnetId: subnetId ?? own.subnetId,
  };
}
