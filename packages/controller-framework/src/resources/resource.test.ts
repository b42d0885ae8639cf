import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import type { ResourceDefinition, VersionDefinition } from './definition.js';
import { defineResource } from './resource.js';

const spec = z.object({
  replicas: z.int(),
  at: z.iso.datetime(),
  labels: z.record(z.string(), z.boolean()),
  ports: z.array(z.object({ port: z.number() })),
  open: z.looseObject({}),
});
const define = (more: Partial<ResourceDefinition>) =>
  defineResource({ group: 'example.com', kind: 'Site', versions: { v1: {} }, ...more });
const versionOf = (v1: VersionDefinition) => define({ versions: { v1 } }).crd.spec.versions[0]!;

it('is the kind of its storage version', () => {
  const versions = { v1: { deprecated: 'go on' }, v2: { storage: true }, v3: { served: false } };
  const resource = define({ versions, scope: 'Cluster', shortNames: ['s'], categories: ['all'] });
  const kind = { group: 'example.com', kind: 'Site', plural: 'sites', namespaced: false };
  expect(resource).toMatchObject({ ...kind, apiVersion: 'example.com/v2' });
  expect(resource.versions.v1).toEqual({ ...kind, apiVersion: 'example.com/v1' });
  expect(resource.crd).toMatchObject({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'sites.example.com' },
    spec: {
      scope: 'Cluster',
      names: { singular: 'site', listKind: 'SiteList', shortNames: ['s'], categories: ['all'] },
      versions: [
        { served: true, storage: false, deprecated: true, deprecationWarning: 'go on' },
        { served: true, storage: true, subresources: { status: {} } },
        { served: false, storage: false },
      ],
    },
  });
  expect(resource.crd).toStrictEqual(JSON.parse(JSON.stringify(resource.crd)));
});

it.each([
  [{ kind: 'Policy' }, 'policies'],
  [{ kind: 'Gateway' }, 'gateways'],
  [{ kind: 'Mesh' }, 'meshes'],
  [{ kind: 'Index' }, 'indexes'],
  [{ kind: 'Index', plural: 'indices' }, 'indices'],
])('gives %j the plural %s', (names, plural) => {
  expect(define(names).plural).toBe(plural);
});

it.each<[object, string]>([
  [{ group: 'example' }, 'Site: the group "example" is not a domain'],
  [{ kind: 'site' }, 'site: the kind is not a name in UpperCamelCase'],
  [{ plural: 'Sites' }, '"Sites" is not a valid name'],
  [{ shortNames: ['a b'] }, '"a b" is not a valid name'],
  [{ scope: 'cluster' }, 'the scope "cluster" is unknown'],
  [{ namespaced: false }, 'namespaced is not an option'],
  [{ versions: { V1: {} } }, '"V1" is not a valid name'],
  [{ versions: {} }, 'exactly one version must be the stored one'],
  [{ versions: { v1: {}, v2: {} } }, 'exactly one version'],
  [{ versions: { v1: { storage: true }, v2: { storage: true } } }, 'exactly one version'],
])('refuses the definition %j', (more, message) => {
  expect(() => define(more)).toThrow(message);
});

it.each<[object, string]>([
  [{ colums: {} }, 'colums is not an option'],
  [{ spec: z.string() }, 'spec is not always an object'],
  [{ spec: spec.nullable() }, 'spec is not always an object'],
  [{ status: z.object({ conditions: z.int() }) }, 'status.conditions is part of every status'],
  [{ status: z.record(z.string(), z.int()) }, 'status is a record or a union'],
  [{ columns: { A: 'spec.at' } }, 'the column A names spec.at. Begin the path with a dot.'],
  [{ columns: { A: '.spec.att' } }, 'the column A names .spec.att, which is not in the schema'],
  [{ columns: { A: '.spec.at[0]' } }, 'the column A names .spec.at[0], which is not'],
  [{ scale: true }, 'scale.statusReplicasPath names .status.replicas, which is not'],
  [
    { scale: { specReplicasPath: '.spec.at' } },
    'scale.specReplicasPath names .spec.at, which has the type string',
  ],
  [{ scale: { replicas: '.spec.at' } }, 'replicas is not an option'],
  [
    { selectableFields: ['.spec.ports'] },
    'selectableFields names .spec.ports, which has the type array',
  ],
])('refuses version %#', (version, message) => {
  expect(() => versionOf({ spec, ...version })).toThrow(`Site: v1: ${message}`);
});

it.each([
  ['.spec.replicas', 'integer'],
  ['.spec.at', 'date'],
  ['.spec.labels.a\\.b/c', 'boolean'],
  ['.spec.ports[?(@.port>1.5)].port', 'number'],
  ['.spec.ports', 'string'],
  ['.spec.open.any.thing', 'string'],
  ['.metadata.labels.a', 'string'],
  ['.metadata.generation', 'integer'],
  ['.metadata.creationTimestamp', 'date'],
])('gives a column of %s the type %s', (jsonPath, type) => {
  const [column] = versionOf({ spec, columns: { A: jsonPath } }).additionalPrinterColumns!;
  expect(column).toEqual({ name: 'A', jsonPath, type });
});

it.each<[VersionDefinition['columns'], string]>([
  [undefined, 'Ready Age'],
  [{ Ready: false, A: '.kind' }, 'A Age'],
  [{ AGE: '.spec.at' }, 'AGE Ready'],
])('has for the columns %j the headings %s', (columns, headings) => {
  const { additionalPrinterColumns } = versionOf({ spec, columns });
  expect(additionalPrinterColumns!.map(({ name }) => name).join(' ')).toBe(headings);
});

it.each([
  [z.object({ a: z.int().default(1), b: z.int().optional() }), { a: 1 }],
  [z.object({ a: z.int() }).default({ a: 2 }), { a: 2 }],
  [z.object({ a: z.int() }), undefined],
  [z.object({}).meta({ 'x-kubernetes-validations': [{ rule: 'false' }] }), undefined],
])('either defaults or requires spec %#', (schema, expected) => {
  const root = versionOf({ spec: schema }).schema!.openAPIV3Schema!;
  expect(root.properties!.spec!.default).toEqual(expected);
  expect(root.required).toEqual(expected ? undefined : ['spec']);
});

describe('validate', () => {
  const isFree = (name: string) => Promise.resolve(name !== 'taken');
  const { validate } = define({
    versions: {
      v1: {
        storage: true,
        spec: z.object({
          hosts: z.array(z.object({ name: z.string().refine(isFree, 'is taken') })),
          labels: z.record(z.string(), z.int()).optional(),
        }),
        status: z.strictObject({ url: z.url(), size: z.int() }),
      },
      v2: { spec: z.object({ a: z.int() }).default({ a: 1 }) },
      v3: { spec: { jsonSchema: { type: 'object' } } },
      v4: { spec: { jsonSchema: { type: 'object' }, schema: z.object({ a: z.int() }) } },
    },
  });
  const valid = { hosts: [] };

  it.each([
    ['v1', { spec: valid }, []],
    ['v1', {}, ['spec.hosts']],
    ['v1', { spec: { hosts: [{ name: 'a' }, { name: 'taken' }] } }, ['spec.hosts[1].name']],
    ['v1', { spec: { ...valid, labels: { 'a.b/c': '' } } }, ['spec.labels[a.b/c]']],
    ['v1', { spec: valid, status: { observedGeneration: 1, conditions: [], size: 1 } }, []],
    ['v1', { spec: valid, status: { url: 'a b' } }, ['status.url']],
    ['v1', { spec: valid, status: { other: 1 } }, ['status']],
    ['v1', { spec: valid, status: 1 }, ['status']],
    ['v2', {}, []],
    ['v2', { spec: valid }, ['spec.a']],
    ['v3', { spec: valid }, []],
    ['v4', { spec: valid }, ['spec.a']],
    ['v9', { spec: valid }, ['apiVersion']],
  ])('finds in %s %j the problems %j', async (version, object, paths) => {
    const problems = await validate({ apiVersion: `example.com/${version}`, ...object });
    expect(problems.map(({ path }) => path)).toEqual(paths);
  });

  it("gives the library's message", async () => {
    const object = { apiVersion: 'example.com/v1', spec: { hosts: [{ name: 'taken' }] } };
    expect(await validate(object)).toEqual([{ path: 'spec.hosts[0].name', message: 'is taken' }]);
  });
});
