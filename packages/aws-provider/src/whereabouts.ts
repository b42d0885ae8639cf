import { CloudConfigError, type ProviderEnvironment } from '@outtree/cloud-provider-api';
import type { Api } from './clients/api.js';
import { instanceMetadata, type ReadMetadata } from './clients/instance-metadata.js';
import type { CloudConfig } from './config/cloud-config.js';
import { describeInstances, type Instance, isLive } from './instances/instance.js';
import { referenceOf } from './instances/node-reference.js';
import { clusterIdsIn, ClusterTags, LEGACY_CLUSTER_TAG } from './tags.js';

/** As many as one filter takes. */
const SAMPLED_NODES = 150;

export interface Identity {
  readonly vpcId: string;
  readonly cluster: ClusterTags;
  /** For load balancers, when no subnet can be discovered. */
  readonly fallbackSubnetId?: string;
  /** A command took what the config lacks from the Nodes, for want of an instance of its own. */
  readonly isFromNodes?: boolean;
}

export class OwnInstanceNotSeen extends CloudConfigError {}

/** Finds what the cloud config leaves out: from the own instance, or for a command from the Nodes. */
export class Whereabouts {
  readonly #metadata: ReadMetadata;
  /** Kept for a command, so that it waits for the metadata service only once. */
  #isOffInstance = false;

  constructor(
    private readonly config: CloudConfig,
    private readonly env: NodeJS.ProcessEnv,
    private readonly listNodes: ProviderEnvironment['listNodes'],
  ) {
    this.#metadata = instanceMetadata(config, env);
  }

  async region(signal: AbortSignal): Promise<string> {
    const { config, env, listNodes } = this;
    if (config.region) return config.region;
    const named = [env.AWS_REGION, env.AWS_DEFAULT_REGION].find(Boolean);
    const remedy =
      remedyFor(['Region', ...this.#missing]) + (listNodes ? ', or set AWS_REGION' : '');
    try {
      return await this.#metadata('placement/region', remedy, signal);
    } catch (error) {
      if (!listNodes || !named || !(error instanceof CloudConfigError)) throw error;
      this.#isOffInstance = true;
      return named;
    }
  }

  async identity(ec2: Api, signal: AbortSignal): Promise<Identity> {
    const { vpcId, subnetId, clusterId, usesLegacyTag } = this.config;
    const cluster = clusterId ? new ClusterTags(clusterId, usesLegacyTag) : undefined;
    if (vpcId && cluster) return { vpcId, cluster, fallbackSubnetId: subnetId };

    const remedy = remedyFor(this.#missing);
    const id = await this.#ownInstanceId(remedy, signal);
    if (id === undefined) {
      const instances = await this.#nodeInstances(ec2, remedy, signal);
      const inVpc =
        vpcId ??
        theOne(
          'VPCs',
          instances.map((each) => each.vpcId ?? ''),
          remedy,
        );
      const tagged = cluster ?? clusterOf(instances, remedy);
      return { vpcId: inVpc, cluster: tagged, fallbackSubnetId: subnetId, isFromNodes: true };
    }
    const [own] = await describeInstances(ec2, { 'instance-id': id }, signal);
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

  get #missing(): string[] {
    const { vpcId, clusterId } = this.config;
    return [...(vpcId ? [] : ['VPC']), ...(clusterId ? [] : ['KubernetesClusterID'])];
  }

  /** Absent for a command that runs on no instance. */
  async #ownInstanceId(remedy: string, signal: AbortSignal): Promise<string | undefined> {
    if (this.#isOffInstance) return undefined;
    try {
      return await this.#metadata('instance-id', remedy, signal);
    } catch (error) {
      if (!this.listNodes || !(error instanceof CloudConfigError)) throw error;
      this.#isOffInstance = true;
      return undefined;
    }
  }

  async #nodeInstances(ec2: Api, remedy: string, signal: AbortSignal): Promise<Instance[]> {
    const ids = ((await this.listNodes?.()) ?? [])
      .map(referenceOf)
      .flatMap((reference) => (reference.kind === 'id' ? reference.id : []))
      .slice(0, SAMPLED_NODES);
    const found =
      ids.length > 0 ? await describeInstances(ec2, { 'instance-id': ids }, signal) : [];
    if (found.some(isLive)) return found.filter(isLive);
    const cause =
      ids.length > 0
        ? "no Node's instance is in the account and region; check the credentials and the region, or"
        : 'no Node has the provider ID of an instance;';
    throw new CloudConfigError(`there is no instance metadata here, and ${cause} ${remedy}`);
  }
}

function remedyFor(keys: readonly string[]): string {
  const listed = [keys.slice(0, -1).join(', '), keys.at(-1)].filter(Boolean).join(' and ');
  return `set ${listed} in the [Global] section of --cloud-config`;
}

function clusterOf(instances: readonly Instance[], remedy: string): ClusterTags {
  const legacyIds = instances.flatMap(({ tags }) => tags.get(LEGACY_CLUSTER_TAG) ?? []);
  const ids = [...instances.flatMap(({ tags }) => clusterIdsIn(tags)), ...legacyIds];
  return new ClusterTags(theOne('cluster tags', ids, remedy), legacyIds.length > 0);
}

function theOne(what: string, values: readonly string[], remedy: string): string {
  const distinct = [...new Set(values)].sort();
  if (distinct[0] && distinct.length === 1) return distinct[0];
  const found = distinct.length > 0 ? `the ${what} ${distinct.join(', ')}` : `no ${what}`;
  throw new CloudConfigError(`the Nodes' instances have ${found}; ${remedy}`);
}
