import { type } from 'arktype';
import { beforeAll, describe, expect, it } from 'vitest';
import { z } from 'zod';
import {
  defineController,
  defineResource,
  isInvalid,
  reconcile,
  ReconcileError,
  type Resource,
} from '../src/index.js';
import { CustomResourceDefinition } from '../src/kinds/index.js';
import { borrowCluster, runControllers, type TestCluster, waitFor } from '../src/testing/index.js';

const rule = (rule: string, message: string) => ({
  'x-kubernetes-validations': [{ rule, message }],
});

const spec = z.object({
  image: z.string(),
  replicas: z.int().min(0).default(1),
  tier: z.enum(['free', 'paid']).default('free'),
  zone: z.string().default('a').meta(rule('self == oldSelf', 'the zone is fixed')),
  range: z
    .object({ min: z.int().default(1), max: z.int().default(3) })
    .meta(rule('self.min <= self.max', 'min exceeds max'))
    .prefault({}),
  ports: z
    .array(z.object({ name: z.string(), port: z.int().default(80) }))
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] })
    .optional(),
  extra: z.looseObject({}).optional(),
});
const Website = defineResource({
  group: 'example.com',
  kind: 'Website',
  shortNames: ['site'],
  categories: ['web'],
  versions: {
    v1alpha1: { spec, served: false },
    v1beta1: { spec, deprecated: 'use v1' },
    v1: {
      storage: true,
      spec,
      status: z.object({ replicas: z.int(), selector: z.string() }),
      rules: [{ rule: "self.metadata.name != 'admin'", message: 'the name is reserved' }],
      columns: { Image: '.spec.image', Replicas: '.spec.replicas' },
      scale: { labelSelectorPath: '.status.selector' },
      selectableFields: ['.spec.tier'],
    },
  },
});

const strict = z.strictObject;
/** A schema, and values of which it accepts some. The API server must judge each as it does. */
const AGREED = {
  bounds: [z.number().gt(0).lte(2), 0, 0.5, 2, 3, '1'],
  integer: [z.int().multipleOf(2), 2, 3, 2.5, 2 ** 53 + 2],
  text: [z.string().min(2).startsWith('a').endsWith('z'), 'az', 'a', 'bz', 'ab'],
  unicode: [z.string().regex(/^[\u00e0-\u00ff]+$/), 'é', 'e'],
  hostname: [z.hostname(), 'a.example.com', 'a b'],
  email: [z.email(), 'a@example.com', 'a'],
  url: [z.url(), 'https://example.com/a', 'a b'],
  time: [z.iso.datetime(), '2020-01-02T03:04:05Z', '2020-01-02'],
  cidr: [z.cidrv4(), '10.0.0.0/8', '10.0.0.0/33'],
  nullable: [z.string().min(1).nullable(), null, 'a', '', 1],
  nullableEnum: [z.enum(['a', 'b']).nullable(), null, 'a', 'c'],
  literals: [z.union([z.literal('a'), z.literal('b')]), 'a', 'b', 'c'],
  mixed: [z.literal([1, 'a']), 1, 'a', 2, 'b'],
  intOrString: [z.union([z.int().min(1), z.string().regex(/%$/)]), 1, '5%', 0, '5', 1.5, true],
  intOrWord: [z.union([z.int(), z.literal('a.b')]), 7, 'a.b', 'axb'],
  patterns: [z.union([z.ipv4(), z.literal('none')]), '10.0.0.1', 'none', 'some'],
  record: [z.record(z.string(), z.int()), { a: 1 }, { a: 'b' }],
  keyed: [z.record(z.enum(['a', 'b']), z.int()), { a: 1, b: 2 }, { a: 1 }],
  list: [z.array(z.int()).max(1), [], [1, 2], ['a']],
  anything: [
    z.object({ a: z.unknown().refine((a) => a !== undefined) }),
    { a: [{ b: 1 }] },
    { a: null },
    {},
  ],
  both: [
    z.intersection(z.object({ a: z.int() }), z.object({ b: z.int() })),
    { a: 1, b: 1 },
    { a: 1 },
  ],
  tagged: [
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('git'), url: z.string(), size: z.int().max(1).optional() }),
      z.object({ type: z.literal('s3'), bucket: z.string(), size: z.int().min(5).optional() }),
    ]),
    { type: 'git', url: 'a', size: 1 },
    { type: 's3', bucket: 'a', size: 5 },
    { type: 's3', bucket: 'a', size: 1 },
    { type: 'git', bucket: 'a' },
    { type: 'ftp', url: 'a' },
  ],
  either: [
    z.union([strict({ a: z.int() }), strict({ b: z.int() })]).nullable(),
    { a: 1 },
    null,
    { a: 1, b: 1 },
    {},
  ],
} satisfies Record<string, [z.ZodType, ...unknown[]]>;

const Sample = defineResource({
  group: 'example.com',
  kind: 'Sample',
  scope: 'Cluster',
  versions: {
    v1: {
      spec: z.object({
        ...Object.fromEntries(
          Object.entries(AGREED).map(([name, [each]]) => [name, each.optional()]),
        ),
        size: z.int().default(2),
      }),
    },
  },
});
const Policy = defineResource({
  group: 'example.com',
  kind: 'Policy',
  versions: {
    v1: {
      spec: type({
        mode: '"a" | "b"',
        'limit?': 'number.integer > 0 | string',
        'on?': 'boolean | null',
      }),
    },
  },
});

let cluster: TestCluster;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  namespace = await cluster.createNamespace();
  const install = async (resource: Resource) => {
    await cluster.client.create(CustomResourceDefinition, resource.crd);
    await waitFor('it to be served', () => cluster.client.list(resource).catch(() => undefined));
  };
  await Promise.all([Website, Sample, Policy].map(install));
  return () => cluster.stop();
});

const create = (name: string, more: object = {}) =>
  cluster.client.create(Website, { metadata: { namespace, name }, spec: { image: 'a', ...more } });
const isStored = (created: Promise<unknown>) =>
  created.then(
    () => true,
    (error: unknown) => (isInvalid(error) ? false : Promise.reject(error as Error)),
  );

describe.concurrent('the API server', () => {
  it('sets the defaults that the library would, and prunes what is not declared', async () => {
    const given = { ports: [{ name: 'http' }], extra: { kept: [1] }, pruned: 1 };
    const site = await create('defaults', given);
    expect(site.spec).toEqual(spec.parse({ image: 'a', ...given }));
    expect(site.spec).toMatchObject({ replicas: 1, range: { max: 3 }, extra: { kept: [1] } });
    expect(site.spec).not.toHaveProperty('pruned');
  });

  it('gives an object without a spec its defaults, or refuses it if a field is required', async () => {
    const bare = await cluster.client.create(Sample, { metadata: { name: 'bare' } });
    expect(bare.spec).toEqual({ size: 2 });
    await expect(
      cluster.client.create(Website, { metadata: { namespace, name: 'bare' } }),
    ).rejects.toThrow('spec: Required');
  });

  it.each(Object.entries(AGREED))('agrees with Zod on %s', async (name, [schema, ...values]) => {
    const verdicts = values.map((value) => schema.safeParse(value).success);
    expect(new Set(verdicts).size).toBe(2);
    const stored = values.map(async (value) => {
      const draft = { metadata: { generateName: 'sample-' }, spec: { [name]: value } };
      const created = cluster.client.create(Sample, draft);
      if (!(await isStored(created))) return false;
      expect((await created).spec).toEqual({ size: 2, [name]: value });
      return true;
    });
    expect(await Promise.all(stored)).toEqual(verdicts);
  });

  it.each([
    [{ mode: 'a', limit: 1, on: null }, true],
    [{ mode: 'b', limit: '1%', on: false }, true],
    [{ mode: 'c' }, false],
    [{ mode: 'a', limit: 0 }, false],
  ])('agrees with ArkType on %j', async (spec, isValid) => {
    const draft = {
      apiVersion: Policy.apiVersion,
      metadata: { namespace, generateName: 'p-' },
      spec,
    };
    expect(await isStored(cluster.client.create(Policy, draft as never))).toBe(isValid);
    expect((await Policy.validate(draft)).length === 0).toBe(isValid);
  });

  it('runs the CEL rules', async () => {
    await expect(create('admin')).rejects.toThrow('the name is reserved');
    await expect(create('range', { range: { min: 4 } })).rejects.toThrow('min exceeds max');
    const moved = cluster.client.patch(Website, await create('zone'), { spec: { zone: 'b' } });
    await expect(moved).rejects.toThrow('the zone is fixed');
  });

  it('merges a list by its keys', async () => {
    const { name } = (await create('ports', { ports: [{ name: 'a' }] })).metadata;
    const draft = { metadata: { namespace, name }, spec: { ports: [{ name: 'b' }] } };
    const site = await cluster.client.apply(Website, draft, { fieldManager: 'other' });
    expect(site.spec.ports?.map((port) => port.name)).toEqual(['a', 'b']);
  });

  it("takes a loop's status, also after a failure, and shows the columns", async ({ expect }) => {
    const controller = defineController({
      name: 'website',
      setup: ({ cache }) =>
        reconcile(cache.of(Website, { fieldSelector: { 'metadata.name': 'shown' } }))
          .status()
          .with((site, { setStatus }) => {
            if (site.spec.image !== 'a')
              throw new ReconcileError('NoImage', 'it has none', { terminal: true });
            setStatus({ replicas: site.spec.replicas });
          }),
    });
    runControllers(cluster, [controller]);
    const site = await create('shown', { image: '' });
    const status = async () => (await cluster.client.get(Website, site.metadata))?.status;
    await expect.poll(status).toMatchObject({
      observedGeneration: 1,
      conditions: [{ type: 'Ready', status: 'False', observedGeneration: 1 }, { type: 'Stalled' }],
    });
    await cluster.client.patch(Website, site, { spec: { image: 'a' } });
    await expect.poll(status).toMatchObject({ observedGeneration: 2, replicas: 1 });
    expect(await cluster.kubectl('get', 'site', 'shown', '-n', namespace)).toMatch(
      /^NAME +IMAGE +REPLICAS +READY +AGE\nshown +a +1 +True +\d+s/,
    );
  });

  it('scales it', async () => {
    const status = { replicas: 1, selector: 'a=b' };
    const { metadata } = await cluster.client.updateStatus(Website, await create('scaled'), status);
    const scale = (await cluster.client.getSubresource(Website, metadata, 'scale')) as object;
    expect(scale).toMatchObject({ spec: { replicas: 1 }, status });
    const wanted = { ...scale, spec: { replicas: 3 } };
    await cluster.client.writeSubresource('PUT', Website, metadata, 'scale', wanted);
    expect((await cluster.client.get(Website, metadata))?.spec.replicas).toBe(3);
  });

  it('selects by a field, and serves the versions that are served', async () => {
    const [{ metadata }] = await Promise.all([create('paid', { tier: 'paid' }), create('free')]);
    const paid = await cluster.client.list(Website, { fieldSelector: { 'spec.tier': 'paid' } });
    expect(paid.map((site) => site.metadata.name)).toEqual(['paid']);
    const old = await cluster.client.get(Website.versions.v1beta1, metadata);
    expect(old?.apiVersion).toBe('example.com/v1beta1');
    await expect(cluster.client.list(Website.versions.v1alpha1)).rejects.toMatchObject({
      code: 404,
    });
  });
});
