import { expect, test } from 'vitest';
import { type AwsService, overrideFor, readOverrides } from './overrides.js';
import { readSections } from './statements.js';

function read(...sections: string[]) {
  const file = { path: 'aws.conf', text: sections.join('') };
  return readOverrides(file, readSections(file));
}
const section = (label: string, service: string, region = 'r-1', url = 'a.test') =>
  `[ServiceOverride "${label}"]\nService=${service}\nRegion=${region}\nURL=${url}\nSigningRegion=s\n`;

test('reads every key, from a section that is reopened', () => {
  const more = '[ServiceOverride "a"]\nSigningName=n\nSigningMethod=v4';
  expect(read(section('a', '" EC2 "', 'R-1'), more)).toEqual({
    overrides: [
      {
        service: 'ec2',
        region: 'r-1',
        url: 'https://a.test',
        signingRegion: 's',
        signingName: 'n',
      },
    ],
    warnings: [],
  });
});

test.each(['http://a.test:1', 'HTTPS://a.test/path'])('keeps the URL %s', (url) => {
  expect(read(section('a', 'EC2', 'r-1', url)).overrides).toMatchObject([{ url }]);
});

test.each<[AwsService, string[]]>([
  ['ec2', ['EC2']],
  ['elb', ['Elastic Load Balancing', 'elasticloadbalancing']],
  ['elbv2', ['Elastic Load Balancing v2', 'elasticloadbalancing', 'Elastic Load Balancing']],
  ['kms', ['KMS']],
  ['sts', ['STS']],
  ['metadata', ['ec2imds', 'ec2metadata']],
])('for %s, takes the first of %j', (service, names) => {
  for (const [index, first] of names.entries()) {
    const written = names.slice(index).reverse();
    const { overrides } = read(...written.map((name) => section(name, name)));
    expect(overrideFor(overrides, service, 'r-1')?.service).toBe(first.toLowerCase());
  }
});

test.each<[AwsService, string, string | undefined]>([
  ['ec2', 'r-2', 'r-2'],
  ['ec2', 'r-3', undefined],
  ['metadata', 'r-3', 'r-1'],
])('for %s in %s, takes the override of %s', (service, region, found) => {
  const { overrides } = read(
    section('a', 'EC2'),
    section('b', 'EC2', 'r-2'),
    section('c', 'ec2imds'),
  );
  expect(overrideFor(overrides, service, region)?.region).toBe(found);
});

test.each([
  ['\n[ServiceOverride]\nService=ec2', '2: this ServiceOverride needs a Region'],
  [section('a', 'ec2') + section('b', 'EC2'), '6: EC2 in r-1 is overridden twice'],
  [section('a', 'ec2', 'r-1', 'git+https://a.test'), '4: URL must be an http or https URL'],
  [section('a', 'ec2', 'r-1', 'https://a b'), '4: URL must be an http or https URL'],
])('refuses %j', (text, message) => {
  expect(() => read(text)).toThrow(`aws.conf:${message}`);
});

test('warns of an unknown key', () => {
  expect(read(section('a', 'ec2'), 'SigningNam=n').warnings).toEqual([
    'aws.conf:6: unknown key SigningNam is ignored; did you mean SigningName?',
  ]);
});
