import { expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import {
  allow,
  conversionWebhook,
  defineController,
  defineOperator,
  defineResource,
  every,
  flag,
  type OperatorDefinition,
  reconcile,
  runProgram,
  type Setup,
  type SetupResult,
  skip,
  validationWebhook,
} from '../index.js';
import { ConfigMap, Node, Pod, Secret } from '../kinds/index.js';
import type { Manifest } from './manifest.js';
import type { Rule } from './rbac.js';

type Parts = Omit<OperatorDefinition<never, unknown>, 'name'>;

const Site = defineResource({
  group: 'example.com',
  kind: 'Site',
  versions: { v1: { spec: z.object({}) } },
});
const guarded: Parts = {
  resources: [Site],
  webhooks: [
    conversionWebhook(Site, {}),
    validationWebhook(Site),
    validationWebhook(Pod, () => ''),
  ],
};
const running = (setup: (setup: Setup) => SetupResult, rights = [allow([], Pod)]): Parts => ({
  controllers: [defineController({ name: 'c', rights, setup })],
});

async function print(parts: Parts, ...args: string[]) {
  let [text, log] = ['', ''];
  const code = await runProgram(defineOperator({ name: 'op', ...parts }), {
    args: ['manifests', '--image=op:1', ...args],
    signal: new AbortController().signal,
    stdout: (more) => (text += more),
    stderr: (more) => (log += more),
  });
  const all = parseAllDocuments(text, { version: '1.1' }).map((each) => each.toJS() as Manifest);
  const find = (kind: string) => all.find((each) => each.kind === kind);
  const rights = all.flatMap(({ metadata, rules = [] }) =>
    (rules as Rule[]).map(({ resources, resourceNames = [], verbs }) =>
      [metadata.namespace ?? '*', ...resources, ...resourceNames, verbs.join()].join(' '),
    ),
  );
  return { code, log, text, find, rights, kinds: all.map(({ kind }) => kind) };
}

const LEASE = ['op leases create', 'op leases op get,list,update,watch'];
const nothing = () => undefined;

it.each<[string, Parts, string[], string[]]>([
  ['nothing', running(() => skip('no'), [allow('get', Pod)]), [], ['op events create,patch']],
  [
    'duties',
    running(({ cache }) =>
      reconcile(cache.of(Site))
        .finalizer('a/b', nothing)
        .children([ConfigMap], () => [])
        .status(),
    ),
    [],
    [
      '* configmaps create,delete,get,list,patch,watch',
      '* events create,patch',
      '* sites get,list,patch,watch',
      '* sites/finalizers update',
      '* sites/status patch',
    ],
  ],
  [
    'a store of one object, and a loop with no objects',
    running(({ cache }) => {
      cache.of(Secret, { namespace: 'a', fieldSelector: { 'metadata.name': 's' } });
      return every('pass', 1000, nothing);
    }),
    [],
    ['* events create,patch', 'a secrets s get,list,watch'],
  ],
  [
    'some namespaces',
    running(
      ({ cache }) => {
        cache.openMetadata(ConfigMap);
        return [Pod, Node].map((kind) =>
          reconcile(cache.metadataOf<Pod>(kind as never)).with(nothing),
        );
      },
      [allow('get', ConfigMap, { name: 'c' }), allow('get', Secret, { namespace: 'b' })],
    ),
    ['--namespaces=a'],
    [
      '* configmaps get,list,watch',
      '* nodes get,list,watch',
      'a events create,patch',
      'a pods get,list,watch',
      'b secrets get',
      'default events create,patch',
      'op events create,patch',
    ],
  ],
  [
    'creates by hand in one namespace',
    running(
      ({ cache }) => reconcile(cache.of(Site, { namespace: 'a' })).with(nothing),
      [allow('create', Pod), allow('create', Pod, { namespace: 'a' })],
    ),
    ['--namespace-selector=team'],
    [
      '* namespaces list,watch',
      '* pods create',
      'a events create,patch',
      'a sites get,list,watch',
      'a sites/finalizers update',
      'op events create,patch',
    ],
  ],
  [
    'a controller that is off',
    running(({ cache }) => reconcile(cache.of(Pod)).with(nothing)),
    ['--controllers=-c'],
    ['op events create,patch'],
  ],
  [
    'its own certificates',
    guarded,
    [],
    [
      '* customresourcedefinitions sites.example.com get,list,patch,watch',
      '* validatingwebhookconfigurations op.op get,list,patch,watch',
      'op events create,patch',
      'op secrets op-webhooks create,get,list,patch,update,watch',
    ],
  ],
  ['cert-manager', guarded, ['--cert-manager'], ['op events create,patch']],
])('grants the least for %s', async (_, parts, args, expected) => {
  expect((await print(parts, ...args)).rights.sort()).toEqual([...expected, ...LEASE].sort());
});

it('hands its other flags to the pods as text, and waits for the drain', async () => {
  const { find, kinds } = await print(
    { flags: { greeting: flag.list([], '') } as never },
    ...[
      '--greeting=$(HOME)',
      '--greeting',
      'on',
      '--drain-timeout=2m',
      '--kubeconfig=/k',
      '-n=default',
    ],
  );
  const args = ['--greeting=$$(HOME)', '--greeting=on', '--drain-timeout=2m'];
  const readinessProbe = { httpGet: { path: '/readyz' } };
  expect(find('Deployment')?.spec).toMatchObject({
    replicas: 1,
    template: {
      spec: { terminationGracePeriodSeconds: 135, containers: [{ args, readinessProbe }] },
    },
  });
  expect(kinds).toEqual(['ServiceAccount', 'Role', 'RoleBinding', 'Deployment']);
});

it('never runs two pods without an election', async () => {
  const { find } = await print(guarded, '--leader-elect=false');
  expect(find('Deployment')?.spec).toMatchObject({ replicas: 1, strategy: { type: 'Recreate' } });
});

it('limits webhooks to the watched namespaces, and spares its own only for built-in kinds', async () => {
  const { find } = await print(guarded, '--namespace-selector=team=y');
  const watched = { key: 'team', operator: 'In', values: ['y'] };
  const spared = { operator: 'NotIn', values: ['op', 'kube-system', 'kube-node-lease'] };
  expect(find('ValidatingWebhookConfiguration')?.webhooks).toMatchObject([
    { namespaceSelector: { matchExpressions: [watched] } },
    { namespaceSelector: { matchExpressions: [watched, spared] } },
  ]);
});

it('mounts what cert-manager issues for the Service, and has it inject the authority', async () => {
  const { find, text } = await print(guarded, '--cert-manager');
  const annotations = { 'cert-manager.io/inject-ca-from': 'op/op-serving' };
  for (const kind of ['CustomResourceDefinition', 'ValidatingWebhookConfiguration'])
    expect(find(kind)?.metadata).toMatchObject({ annotations });
  expect(text).toMatch(/dnsNames:\s+- op-webhooks\.op\.svc\s+secretName: op-serving/);
  const folder = '/var/run/webhook-certificate';
  const container = {
    args: [`--webhook-cert-dir=${folder}`],
    volumeMounts: [{ mountPath: folder }],
    readinessProbe: { httpGet: { path: '/readyz/webhooks' } },
  };
  expect(find('Deployment')?.spec).toMatchObject({
    replicas: 2,
    template: {
      spec: { containers: [container], volumes: [{ secret: { secretName: 'op-serving' } }] },
    },
  });
});

it.each<[Parts, string, string]>([
  [{}, '--image=', '--image must name'],
  [{}, '--namespace=Shop', '"Shop" is not the name of a namespace'],
  [{}, '--replicas=0', 'below the minimum'],
  [{}, '--replicas=2 --leader-elect=false', 'need --leader-elect'],
  [{}, '--cert-manager', 'has no webhooks'],
  [{}, '--namespaces=a --namespace-selector=a', 'either --namespaces or'],
  [guarded, '--webhook-port=0', 'need a --webhook-port'],
])('prints nothing for %#: $1', async (parts, args, message) => {
  const { code, text, log } = await print(parts, ...args.split(' '));
  expect([code, text]).toEqual([1, '']);
  expect(log).toContain(message);
});

it('refuses a conversion of what it does not install', () => {
  expect(() => defineOperator({ name: 'op', webhooks: guarded.webhooks })).toThrow(
    'Site must be among the resources',
  );
});
