import { expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { parseConversion } from './conversion-record.js';
import { translateFile } from './translate.js';

const VOLUME = `# The database
apiVersion: v1
kind: PersistentVolume
metadata:
  name: db
spec:
  # Made by hand
  awsElasticBlockStore:
    volumeID: aws://eu-west-2a/vol-1 # do not lose
    fsType: xfs
`;
const CLASS = `kind: StorageClass
metadata: {name: gp2}
provisioner: kubernetes.io/aws-ebs
parameters: {fsType: ext4, zones: eu-west-2a}
`;
const WORKLOAD = `kind:   Deployment   # odd spacing
metadata: {name: web}
spec: {template: {spec: {volumes: [{name: a, configMap: {defaultMode: 0644}}, {name: b, awsElasticBlockStore: {volumeID: vol-2}}]}}}
`;
const text = (input: string) => translateFile({ name: 'in.yaml', text: input }).text;
const objects = (input: string) =>
  parseAllDocuments(text(input))
    .map((each) => each.toJS() as unknown)
    .filter(Boolean);

it('translates volumes and classes, and keeps comments and other objects', () => {
  const input = [VOLUME, WORKLOAD, `# Class\n${CLASS}`].join('---\n');
  const zone = { key: 'topology.kubernetes.io/zone', values: ['eu-west-2a'] };
  expect(objects(input)).toMatchObject([
    {
      spec: {
        csi: { driver: 'ebs.csi.aws.com', volumeHandle: 'vol-1', fsType: 'xfs' },
        nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [zone] }] } },
      },
    },
    { kind: 'Deployment' },
    {
      provisioner: 'ebs.csi.aws.com',
      parameters: { 'csi.storage.k8s.io/fstype': 'ext4' },
      allowedTopologies: [{ matchLabelExpressions: [zone] }],
    },
  ]);
  for (const kept of ['# The database', '# Made by hand', '# do not lose', '# Class', WORKLOAD])
    expect(text(input).split(kept)).toHaveLength(2);
  expect(text(text(input))).toBe(text(input));
});

it('says what to do about an inline volume', () => {
  expect(translateFile({ name: 'in.yaml', text: WORKLOAD }).advice).toEqual([
    expect.stringMatching(/Deployment web has vol-2 inline.*spec.template.spec.volumes\[1\]/),
  ]);
});

it.each([
  ['CRLF', VOLUME.replaceAll('\n', '\r\n')],
  ['empty documents', `---\n---\n${VOLUME}---\n`],
  ['indentation', VOLUME.replace(/^/gm, '    ')],
  ['JSON with tabs', JSON.stringify(parse(VOLUME), null, '\t')],
])('reads %s alike', (_form, input) => {
  expect(objects(input)).toEqual(objects(VOLUME));
});

it("makes kubectl's List fit to create, in JSON, with no claim UID that could release it", () => {
  const volume = parse(VOLUME) as { spec: object };
  const annotations = { 'pv.kubernetes.io/provisioned-by': 'kubernetes.io/aws-ebs' };
  const item = {
    ...volume,
    metadata: { name: 'db', uid: 'u', resourceVersion: '1', annotations },
    spec: { ...volume.spec, claimRef: { name: 'data', uid: 'c' } },
    status: { phase: 'Bound' },
  };
  const output = text(JSON.stringify({ kind: 'List', items: [item] }));
  expect(JSON.parse(output)).toMatchObject({ items: [{ spec: { claimRef: { name: 'data' } } }] });
  expect(output).not.toMatch(/uid|resourceVersion|status|aws-ebs/);
});

it('changes only the object that it should when an anchor is shared', () => {
  const input = `kind: List\nitems:\n- {kind: StorageClass, metadata: {name: a}, provisioner: kubernetes.io/aws-ebs, parameters: &p {fsType: xfs}}\n- {kind: StorageClass, metadata: {name: b}, provisioner: x.io, parameters: *p}\n`;
  expect(objects(input)).toMatchObject([
    {
      items: [
        { parameters: { 'csi.storage.k8s.io/fstype': 'xfs' } },
        { parameters: { fsType: 'xfs' } },
      ],
    },
  ]);
});

it('keeps an alias that no edit touches, and writes out one whose anchor is removed', () => {
  expect(text(`${CLASS}a: &x 1\nb: *x\n`)).toContain('a: &x 1\nb: *x\n');
  const input = `a: &x 1\n${CLASS.replace('gp2', 'gp2, uid: &x u')}b: *x\n`;
  expect(objects(input)).toMatchObject([{ a: 1, b: 'u', provisioner: 'ebs.csi.aws.com' }]);
});

it.each([
  [
    `${CLASS}---\n${VOLUME.replace('vol-1', 'disk')}`,
    /in.yaml:7: document 2: spec.awsElasticBlockStore.volumeID/,
  ],
  ['kind: List\nitems: [{kind: PersistentVolume}]', /document 1: items\[0\].spec: is missing/],
  [VOLUME.replace('awsElastic', 'AWSElastic'), /must be written awsElasticBlockStore/],
  [VOLUME.replace('kind: Pers', 'kind: pers'), /must be written PersistentVolume/],
  [CLASS.replace('StorageClass', 'StorageClass.'), /kind: may hold only ASCII/],
  [CLASS.replace('StorageClass', '\uff33torageClass'), /kind: may hold only ASCII/],
  ['a: [', /in.yaml:1: document 1: not valid YAML/],
  ['just text', /expected a Kubernetes object/],
  [`${CLASS}---\n${'['.repeat(20_000)}`, /in.yaml:6: document 2: nested more than 100 deep/],
  [`${CLASS}---\n${CLASS}kind: x`, /in.yaml:10: document 2: .*duplicate key/],
])('refuses bad input %#', (input, message) => {
  expect(() => text(input)).toThrow(message);
});

it.each([
  ['{"version":2}', /has version 2/],
  ['{"version":1}', /is damaged/],
  ['{', /is damaged/],
])('refuses the conversion record %s', (record, message) => {
  expect(() => parseConversion(record, 'it')).toThrow(message);
});
