import type { Call, ProviderEnvironment } from '@outtree/cloud-provider-api';
import type { Read } from './clients/batcher.js';
import { Clients } from './clients/clients.js';
import { OptionalActions } from './clients/optional-actions.js';
import { type Environment, withMonotonic } from './clock.js';
import { type CloudConfig, parseCloudConfig } from './config/cloud-config.js';
import { VpcWitness } from './vpc-witness.js';
import { type Identity, Whereabouts } from './whereabouts.js';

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

/** Makes no request when the config gives the region. */
export async function connect(given: ProviderEnvironment, { signal }: Call): Promise<Connection> {
  const environment = { ...given, clock: withMonotonic(given.clock) };
  const { clock, log, clusterName } = environment;
  const parsed = parseCloudConfig(environment.config);
  const whereabouts = new Whereabouts(parsed, process.env, given.listNodes);
  const region = await whereabouts.region(signal);
  const config = { ...parsed, warnings: [...parsed.warnings, ...otherRegions(parsed, region)] };
  for (const warning of config.warnings) log.warn(warning);

  const clients = new Clients(region, config, environment);
  const findCloud: Read<Cloud> = async (until) => {
    const identity = await whereabouts.identity(clients.ec2, until);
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
