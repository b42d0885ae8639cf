import { suggestion } from './nearest.js';
import { readOverrides, type ServiceOverride } from './overrides.js';
import { anyText, matching, oneOf, SectionReader, type ValueType } from './section-reader.js';
import { type ConfigFile, errorAt, readSections, type Section } from './statements.js';

export type IpFamily = 'ipv4' | 'ipv6';

export interface CloudConfig {
  readonly region?: string;
  readonly vpcId?: string;
  readonly subnetId?: string;
  readonly routeTableId?: string;
  readonly roleArn?: string;
  readonly sourceArn?: string;
  readonly clusterId?: string;
  readonly usesLegacyTag: boolean;
  readonly manageNodeRules: boolean;
  readonly elbSecurityGroup?: string;
  readonly nodeIpFamilies: readonly IpFamily[];
  /** Where to probe kube-proxy, in the `Shared` probe mode. */
  readonly sharedProbe?: { readonly port: number; readonly path: string };
  readonly managedNlbGroups: boolean;
  /** Applies to load balancers that exist the settings which upstream has ignored. */
  readonly applyIgnoredSettings: boolean;
  readonly typesNeedingTopology: RegExp;
  readonly overrides: readonly ServiceOverride[];
  /** What was ignored, each as `path:line: message`. */
  readonly warnings: readonly string[];
}

const SECTIONS = ['Global', 'ServiceOverride'];
const MAX_WARNINGS = 100;

const regionOfZone: ValueType<string> = {
  expected: 'a zone such as us-east-1a',
  parse: (text) => /^(?:[a-z]+-)+\d+/.exec(text.toLowerCase())?.[0],
};

const regionName: ValueType<string> = {
  expected: 'a region such as us-east-1',
  parse: (text) => (/^[a-z\d]+(-[a-z\d]+)*$/i.test(text) ? text.toLowerCase() : undefined),
};

/** Zero stands for the default. */
const port: ValueType<number> = {
  expected: 'a port number',
  parse: (text) =>
    /^(\d+|0x[\da-f]+)$/i.test(text) && Number(text) <= 65535 ? Number(text) : undefined,
};

const pattern: ValueType<RegExp> = {
  expected: 'a regular expression',
  parse(text) {
    const ignoreCase = text.startsWith('(?i)');
    try {
      return ignoreCase ? new RegExp(text.slice(4), 'i') : new RegExp(text);
    } catch {
      return undefined;
    }
  },
};

const arn = matching(/^arn:[^:]+:[^:]+:[^:]*:[^:]*:./, 'an ARN');

/** Throws `CloudConfigError` with the file and line of the first mistake. */
export function parseCloudConfig(file: ConfigFile = { path: '', text: '' }): CloudConfig {
  const sections = readSections(file);
  const named = (name: string): Section[] =>
    sections.filter((section) => section.name.toLowerCase() === name.toLowerCase());
  const labelled = named('Global').find((section) => section.subsection !== undefined);
  if (labelled) throw errorAt(file, labelled.line, '[Global] takes no name in quotes');

  const keys = new SectionReader(
    file,
    named('Global').flatMap((section) => section.assignments),
  );
  const settings = readGlobal(file, keys);
  const { overrides, warnings } = readOverrides(file, named('ServiceOverride'));
  const known = new Set(SECTIONS.flatMap(named));
  const unknownSections = sections
    .filter((section) => !known.has(section))
    .map(
      ({ name, line }) =>
        `${file.path}:${line}: unknown section ${name} is ignored${suggestion(name, SECTIONS)}`,
    );
  const ignored = [...unknownSections, ...keys.unknownKeys(), ...warnings];
  const untold = ignored.splice(MAX_WARNINGS).length;
  if (untold > 0) ignored.push(`${file.path}: ${untold} more names are ignored`);
  return { ...settings, overrides, warnings: ignored };
}

function readGlobal(
  file: ConfigFile,
  keys: SectionReader,
): Omit<CloudConfig, 'overrides' | 'warnings'> {
  const clusterId = keys.value('KubernetesClusterID', anyText);
  const legacyId = keys.value('KubernetesClusterTag', anyText);
  if (clusterId && legacyId && clusterId !== legacyId) {
    const message = 'KubernetesClusterTag differs from KubernetesClusterID; make them the same';
    throw errorAt(file, keys.lineOf('KubernetesClusterTag'), message);
  }
  const region = keys.value('Region', regionName);
  const families = keys.list('NodeIPFamilies', {
    ...oneOf<IpFamily>('ipv4', 'ipv6'),
    expected: 'ipv4 or ipv6 (repeat the key for both)',
  });
  const probeMode = keys.value(
    'ClusterServiceLoadBalancerHealthProbeMode',
    oneOf('ServiceNodePort', 'Shared'),
  );
  const probePort = keys.value('ClusterServiceSharedLoadBalancerHealthProbePort', port) ?? 0;
  const probePath = keys.value('ClusterServiceSharedLoadBalancerHealthProbePath', anyText);
  const sharedProbe = { port: probePort === 0 ? 10256 : probePort, path: probePath ?? '/healthz' };
  // Only the in-tree provider's volumes read this, but many configs still have it.
  keys.flag('DisableStrictZoneCheck');

  return {
    region: keys.value('Zone', regionOfZone) ?? region,
    vpcId: keys.value('VPC', anyText),
    subnetId: keys.value('SubnetID', anyText),
    routeTableId: keys.value('RouteTableID', anyText),
    roleArn: keys.value('RoleARN', arn),
    sourceArn: keys.value('SourceARN', arn),
    clusterId: clusterId ?? legacyId,
    usesLegacyTag: legacyId !== undefined,
    manageNodeRules: !keys.flag('DisableSecurityGroupIngress'),
    elbSecurityGroup: keys.value('ElbSecurityGroup', anyText),
    nodeIpFamilies: families.length > 0 ? [...new Set(families)] : ['ipv4'],
    sharedProbe: probeMode === 'Shared' ? sharedProbe : undefined,
    managedNlbGroups: keys.value('NLBSecurityGroupMode', oneOf('Managed')) !== undefined,
    applyIgnoredSettings: keys.flag('ApplyIgnoredSettings'),
    typesNeedingTopology:
      keys.value('SupportedTopologyInstanceTypePattern', pattern) ?? /^(hpc|trn|p)\d/,
  };
}
