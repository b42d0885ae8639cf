import { expect, it } from 'vitest';
import { translateObject } from './translate-object.js';

const metadata = { name: 'db' };
const source = (volumeID: string) => ({ awsElasticBlockStore: { volumeID } });
const ZONED = source('aws://eu-west-2a/vol-1');
const volume = (spec: object, more = {}) => ({ kind: 'PersistentVolume', metadata, spec, ...more });
const storageClass = (provisioner?: string) => ({ kind: 'StorageClass', metadata, provisioner });
const pod = (...volumes: object[]) => ({ kind: 'Pod', metadata, spec: { volumes } });

function translate(object: unknown) {
  const advice: string[] = [];
  return { result: translateObject(object, (text) => advice.push(text)), advice };
}

it.each([
  ['a native volume', volume({ csi: {} }, { status: {} })],
  ["another provisioner's class", storageClass('example.com')],
  ['a pod without EBS', pod({ emptyDir: {} })],
  ['a look-alike outside volumes', { kind: 'Backup', spec: { volumes: [{ copy: ZONED }] } }],
  ['a kind that is no list', { kind: 'Basket', items: [1] }],
  ['a kind that only sounds like one', { kind: 'AllowList' }],
])('returns %s as it is', (_, object) => {
  const { result, advice } = translate(object);
  expect(result).toBe(object);
  expect(advice).toEqual([]);
});

it.each([
  ['a volume with a zone', volume(ZONED), []],
  ['a reserved volume', volume({ ...ZONED, claimRef: { name: 'data' } }), []],
  ['a volume with no zone', volume(source('vol-1')), ['db names no zone']],
  ['a bound volume', volume({ ...ZONED, claimRef: { uid: 'u' } }), ['db is bound']],
  ['an eleventh volume', pod(...Array<object>(10).fill({}), ZONED), ['at spec.volumes[10]']],
])('the advice for %s', (_, object, phrases) => {
  expect(translate(object).advice).toEqual(
    phrases.map((text): unknown => expect.stringContaining(text)),
  );
});

it("takes the kind of a list's items from the list", () => {
  const items = [{ metadata, provisioner: ' Kubernetes.io/AWS-EBS ' }];
  expect(translate({ kind: 'StorageClassList', items }).result).toMatchObject({
    items: [{ provisioner: 'ebs.csi.aws.com' }],
  });
});

it.each([
  ['kind: expected a Kubernetes object', 'text'],
  ['kind: is missing', { kind: 1 }],
  ['items[0].kind: is missing', { kind: 'List', items: [{}] }],
  ['kind: must be written StorageClass', { kind: 'storageclass' }],
  ['kind: must be written List', { kind: 'list' }],
  ['Kind: must be written kind', { Kind: 'List' }],
  ['Items: must be written items', { Items: [] }],
  ['Metadata: must be written metadata', { Metadata: {} }],
  ['Spec: must be written spec', { Spec: {} }],
  ['Provisioner: must be written provisioner', { Provisioner: 'x' }],
  ['spec.AWSElasticBlockStore: must be written', volume({ AWSElasticBlockStore: {} })],
  ['provisioner: is missing', storageClass()],
  ['metadata.name: is missing', { ...storageClass('kubernetes.io/aws-ebs'), metadata: null }],
  ['metadata.name: is missing', volume(ZONED, { metadata: {} })],
  ['metadata.annotations: is not', volume(ZONED, { metadata: { ...metadata, annotations: [] } })],
  ['metadata.finalizers: is not', volume(ZONED, { metadata: { ...metadata, finalizers: 'x' } })],
])('refuses an object with "%s"', (message, object) => {
  expect(() => translate(object)).toThrow(message);
});
