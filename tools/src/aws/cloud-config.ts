import { REGION } from './clients.js';
import type { AwsCluster } from './cluster.js';

/** `[Global]` keys. A list repeats its key, and `undefined` removes a key that is set by default. */
export type GlobalKeys = Readonly<
  Record<string, string | number | boolean | readonly string[] | undefined>
>;

/** The service names of Kubernetes 1.25, where one name covers both ELB APIs. */
const SERVICES = ['ec2', 'elasticloadbalancing', 'kms', 'sts'];

/** A cloud config that needs no instance metadata, and sends every service to `url`. */
export function cloudConfig(url: string, cluster: AwsCluster, extra: GlobalKeys = {}): string {
  const keys: GlobalKeys = {
    Zone: cluster.zones[0].name,
    VPC: cluster.vpcId,
    SubnetID: cluster.zones[0].privateSubnetId,
    KubernetesClusterID: cluster.clusterId,
    ...extra,
  };
  const lines = [
    '[Global]',
    ...Object.entries(keys).flatMap(([key, values]) =>
      [values ?? []].flat().map((value) => `${key} = ${String(value)}`),
    ),
    ...SERVICES.flatMap((service) => [
      '',
      `[ServiceOverride "${service}"]`,
      `Service = ${service}`,
      `Region = ${REGION}`,
      `URL = ${url}`,
      `SigningRegion = ${REGION}`,
    ]),
  ];
  return `${lines.join('\n')}\n`;
}
