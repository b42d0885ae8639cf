import { CloudConfigError } from '@outtree/cloud-provider-api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCloudConfig } from './cloud-config.js';

const parse = (text: string) => parseCloudConfig({ path: 'aws.conf', text });
const global = (...lines: string[]) => parse(['[Global]', ...lines].join('\n'));
const override = (label: string, service: string) =>
  `[ServiceOverride "${label}"]\nService=${service}\nRegion=r-1\nURL=https://${label}\nSigningRegion=s\n`;

test.each([
  [100, /^cloud.conf:101: unknown key/],
  [101, /^cloud.conf: 1 more names/],
])('ends the warnings for %i unknown keys with %s', (count, last) => {
  const text = `[Global]\n${'a\n'.repeat(count)}`;
  expect(parseCloudConfig({ path: 'cloud.conf', text }).warnings.at(-1)).toMatch(last);
});

test('has defaults without a file', () => {
  expect(parseCloudConfig()).toMatchObject({
    nodeIpFamilies: ['ipv4'],
    usesLegacyTag: false,
    manageNodeRules: true,
    managedNlbGroups: false,
    sharedProbe: undefined,
    warnings: [],
  });
});

const CLEAN = '[Global]\nVPC = vpc-1\nDisableSecurityGroupIngress = true\n';

test.each([
  ['CRLF and a BOM', `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`],
  ['indentation', CLEAN.replace(/^/gm, ' \t')],
  ['other letter case', '[global]\nvpc=vpc-1\nDISABLESECURITYGROUPINGRESS=Yes'],
  ['comments', '; a\n[Global] ; b\nVPC = "vpc-1" # c\nDisableSecurityGroupIngress ; d'],
  ['a reopened section', '[Global]\nVPC=old\nDisableSecurityGroupIngress=1\n[Global]\nVPC=vpc-1'],
])('reads a file with %s like a clean one', (_, text) => {
  expect(parse(text)).toEqual(parse(CLEAN));
  expect(parse(text)).toMatchObject({ vpcId: 'vpc-1', manageNodeRules: false, warnings: [] });
});

const ARN = 'arn:aws:iam::123456789012:role/ccm';

test.each([
  ['Region = AP-Southeast-10', { region: 'ap-southeast-10' }],
  ['SubnetID = s', { subnetId: 's' }],
  ['RouteTableID = r', { routeTableId: 'r' }],
  [`RoleARN = ${ARN}`, { roleArn: ARN }],
  [
    'SourceARN = arn:aws:eks:us-east-1::cluster/a',
    { sourceArn: 'arn:aws:eks:us-east-1::cluster/a' },
  ],
  ['KubernetesClusterID = a', { clusterId: 'a', usesLegacyTag: false }],
  ['KubernetesClusterTag = a', { clusterId: 'a', usesLegacyTag: true }],
  ['KubernetesClusterID = a\nKubernetesClusterTag = a', { clusterId: 'a', usesLegacyTag: true }],
  ['ElbSecurityGroup = sg-1', { elbSecurityGroup: 'sg-1' }],
  ['NLBSecurityGroupMode = managed', { managedNlbGroups: true }],
  ['ClusterServiceLoadBalancerHealthProbeMode = ServiceNodePort', { sharedProbe: undefined }],
  ['DisableStrictZoneCheck = true', {}],
])('reads %j', (line, settings) => {
  expect(global(line)).toMatchObject({ ...settings, warnings: [] });
});

test.each([
  ['', ['hpc7a', 'trn1', 'p5'], ['m5', 'pc2', 'gp5']],
  ['^m', ['m5'], ['M5', 'p5']],
  ['(?i)^m', ['m5', 'M5'], ['p5']],
])('with the pattern %j, waits for the topology of %j', (pattern, matches, others) => {
  const { typesNeedingTopology } = global(`SupportedTopologyInstanceTypePattern=${pattern}`);
  expect([...matches, ...others].filter((type) => typesNeedingTopology.test(type))).toEqual(
    matches,
  );
});

test.each([
  ['us-east-1a', 'us-east-1'],
  ['us-gov-west-1b', 'us-gov-west-1'],
  ['us-west-2-lax-1a', 'us-west-2'],
  ['AP-Southeast-10a', 'ap-southeast-10'],
])('takes the region from the zone %s', (zone, region) => {
  expect(global(`Zone=${zone}`, 'Region=eu-west-1').region).toBe(region);
});

test('adds up a list, which a bare key starts again', () => {
  const key = 'NodeIPFamilies';
  expect(global(`${key}=ipv4`, key, `${key}=IPv6`, `${key}=ipv4`).nodeIpFamilies).toEqual([
    'ipv6',
    'ipv4',
  ]);
});

const PROBE = 'ClusterServiceSharedLoadBalancerHealthProbe';

test.each([
  ['Port=0', 10256, '/healthz'],
  ['Port=0x50', 80, '/healthz'],
  ['Port=65535', 65535, '/healthz'],
  ['Path=/up', 10256, '/up'],
])('reads the shared probe with %s', (setting, port, path) => {
  const { sharedProbe } = global(
    'ClusterServiceLoadBalancerHealthProbeMode=Shared',
    PROBE + setting,
  );
  expect(sharedProbe).toEqual({ port, path });
});

test.each([
  ['[Global "a"]', '1: [Global] takes no name'],
  ['[Global]\nZone=use1-az1', '2: Zone must be a zone'],
  ['[Global]\nRegion=us east-1', '2: Region must be a region'],
  [`[Global]\n${PROBE}Port=65536`, `2: ${PROBE}Port must be a port`],
  [`[Global]\n${PROBE}Port=1e3`, `2: ${PROBE}Port must be a port`],
  ['[Global]\nVPC', '2: VPC needs a value'],
  [
    '[Global]\nDisableSecurityGroupIngress=maybe',
    '2: DisableSecurityGroupIngress must be true or false',
  ],
  ['[Global]\nNodeIPFamilies=ipv4,ipv6', '2: NodeIPFamilies must be ipv4 or ipv6 (repeat the key'],
  ['[Global]\nRoleARN=ccm', '2: RoleARN must be an ARN'],
  [
    '[Global]\nSupportedTopologyInstanceTypePattern=(',
    '2: SupportedTopologyInstanceTypePattern must be',
  ],
  ['[Global]\nKubernetesClusterID=a\nKubernetesClusterTag=b', '3: KubernetesClusterTag differs'],
])('refuses bad file %#', (text, message) => {
  expect(() => parse(text)).toThrow(`aws.conf:${message}`);
});

test('warns of what it ignores, and suggests the nearest name', () => {
  expect(
    parse(`[Globl]\n[Global]\nrole-arn=a\nconstructor=b\n${override('a', 'ec3')}`).warnings,
  ).toEqual([
    'aws.conf:1: unknown section Globl is ignored; did you mean Global?',
    'aws.conf:3: unknown key role-arn is ignored; did you mean RoleARN?',
    'aws.conf:4: unknown key constructor is ignored',
    'aws.conf:5: service "ec3" is never called, so its override is ignored; did you mean EC2?',
  ]);
});

test('any text is either read or refused in one line', () => {
  const pieces = fc.constantFrom(
    '[Global]',
    '[',
    ']',
    '"',
    '\\',
    '\n',
    '=',
    ';',
    'VPC',
    'Zone',
    ' ',
    '\t',
    '\u0001',
  );
  const property = fc.property(fc.array(pieces), (parts) => {
    try {
      parse(`[Global]\nVPC=${parts.join('')}`);
    } catch (error) {
      expect(error).toBeInstanceOf(CloudConfigError);
      expect((error as Error).message).toMatch(/^aws\.conf:\d+: .+$/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
