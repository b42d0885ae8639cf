import { readFileSync } from 'node:fs';
import * as library from '@kubernetes/client-node';
import { expect, it, onTestFinished } from 'vitest';
import { discover, type Kind } from '../src/index.js';
import * as kinds from '../src/kinds/index.js';
import { borrowCluster } from '../src/testing/index.js';

const describe = ({ apiVersion, kind, plural, namespaced }: Kind) =>
  `${apiVersion} ${kind} ${plural} ${namespaced}`;
const isStable = ({ apiVersion }: Kind) => /(^|\/)v\d+$/.test(apiVersion);

it('has exactly the stable kinds that the API server prefers', async () => {
  const cluster = await borrowCluster();
  onTestFinished(() => cluster.stop());
  const served = (await discover(cluster.client)).kinds.filter(
    (kind) => kind.preferred && isStable(kind) && !kind.group.endsWith('example.com'),
  );
  expect(Object.values<Kind>(kinds).filter(isStable).map(describe).sort()).toEqual(
    served.map(describe).sort(),
  );
});

it('names every part of every stable kind', () => {
  const models = library as unknown as Record<string, { attributeTypeMap: { type: string }[] }>;
  const named = ['parts', 'access', 'cluster', 'core', 'devices', 'extensions']
    .concat('networking', 'storage', 'workloads')
    .map((file) => readFileSync(new URL(`../src/kinds/${file}.ts`, import.meta.url), 'utf8'))
    .flatMap((source) => source.match(/(?<=<api\.)\w+/g)!);
  const mentioned = named
    .flatMap((name) => models[name]!.attributeTypeMap)
    .flatMap(({ type }) => type.match(/\w*V\d\w+/g) ?? []);
  // A MicroTime is a string, and the root export has the other names.
  expect([...new Set(mentioned)].filter((name) => !named.includes(name)).sort()).toEqual([
    'V1DeleteOptions',
    'V1LabelSelector',
    'V1MicroTime',
    'V1ObjectMeta',
  ]);
});
