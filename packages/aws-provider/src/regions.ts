import { type CloudNode, Labels } from '@outtree/cloud-provider-api';

/** The start of the name of any kind of zone, such as `us-west-2-lax-1a`. */
const REGION = /^[a-z]+(?:-[a-z]+)+-\d+/;

/** False for a name that tells no region, such as a zone ID. */
export function isOutside(region: string, zoneOrRegion: string | undefined): boolean {
  const named = zoneOrRegion?.toLowerCase().match(REGION)?.[0];
  return named !== undefined && named !== REGION.exec(region.toLowerCase())?.[0];
}

export function zoneInProviderId({ spec }: CloudNode): string | undefined {
  return spec?.providerID?.match(/^aws:\/+([^/]+)\/[^/]/)?.[1];
}

/** The best that a Node says of where it is. Its labels and its name can be wrong. */
export function placeOf(node: CloudNode): string | undefined {
  const { name, labels } = node.metadata;
  const inName = name.endsWith('.ec2.internal')
    ? 'us-east-1'
    : /\.([^.]+)\.compute\.internal$/.exec(name)?.[1];
  return zoneInProviderId(node) ?? labels?.[Labels.region] ?? labels?.[Labels.zone] ?? inName;
}
