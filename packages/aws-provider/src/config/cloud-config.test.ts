import { CloudConfigError } from '@outtree/cloud-provider-api';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCloudConfig } from './cloud-config.js';
import { overrideFor } from './overrides.js';

const parse = (text: string) => parseCloudConfig({ path: 'aws.conf', text });
const global = (...lines: string[]) => parse(['[Global]', ...lines].join('\n'));
const override = (label: string, service: string, region = 'r-1') =>
  `[ServiceOverride "${label}"]\nService=${service}\nRegion=${region}\nURL=https://${label}\nSigningRegion=s\n`;

test('has defaults without a file', () => {
  expect(parseCloudConfig()).toMatchObject({
    nodeIpFamilies: ['ipv4'],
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

test.each([
  ['a" ;#"b', 'a ;#b'],
  ['" a "', ' a '],
  [String.raw`"a\\b\"c\td"`, 'a\\b"c\td'],
  [String.raw`a\"b`, 'a"b'],
  ['a\\\nb', 'ab'],
  ['a=b', 'a=b'],
  ['null', 'null'],
  ['007', '007'],
])('reads the value %s', (written, value) => {
  expect(global(`KubernetesClusterID = ${written}`).clusterId).toBe(value);
});

test.each([
  ['us-east-1a', 'us-east-1'],
  ['us-gov-west-1b', 'us-gov-west-1'],
  ['us-west-2-lax-1a', 'us-west-2'],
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

test('reads the shared probe', () => {
  const keys = [
    'ClusterServiceLoadBalancerHealthProbeMode=Shared',
    'ClusterServiceSharedLoadBalancerHealthProbePort=0x50',
  ];
  expect(global(...keys).sharedProbe).toEqual({ port: 80, path: '/healthz' });
});

test.each([
  ['VPC=a', '1: VPC is in no section'],
  ['[Global', '1: expected [Section]'],
  ['[a.b]', '1: expected [Section]'],
  ['[ServiceOverride ""]', '1: expected [Section]'],
  ['[Global]\n\nrole_arn=a', '3: expected Key = value'],
  ['[Global]\nVPC', '2: VPC needs a value'],
  ['[Global]\nVPC="a', '2: the value of VPC has an unclosed quote'],
  ['[Global]\nVPC=a\\b', '2: the value of VPC has an unclosed quote or a stray backslash'],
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
  ['\n[ServiceOverride]\nService=ec2', '2: this ServiceOverride needs a Region'],
  [override('a', 'ec2') + override('b', 'EC2'), '6: EC2 in r-1 is overridden twice'],
  ['[\0G\0', '1: this is not UTF-8'],
  ['#'.repeat(300_000), ' a cloud config may have at most 256 KiB'],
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

test("prefers a service's new name, and ignores other regions", () => {
  const { overrides } = parse(
    override('old.test', 'elasticloadbalancing') +
      override('new.test', 'Elastic Load Balancing v2'),
  );
  expect(overrideFor(overrides, 'elb', 'r-1')?.url).toBe('https://old.test');
  expect(overrideFor(overrides, 'elbv2', 'r-1')?.url).toBe('https://new.test');
  expect(overrideFor(overrides, 'elb', 'r-2')).toBeUndefined();
});

test("an override's region matches in any letter case, as the global one is read", () => {
  const { overrides, region } = parse(`[Global]\nRegion=R-1\n${override('a.test', 'ec2', 'R-1')}`);
  expect(overrideFor(overrides, 'ec2', region)?.url).toBe('https://a.test');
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
