import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { discover } from '../client/discovery.js';
import { ignoring, isAlreadyExists } from '../client/errors.js';
import { SubjectAccessReview } from '../kinds/access.js';
import { Namespace, ServiceAccount } from '../kinds/core.js';
import { defineKind, type Kind, resourceName } from '../kinds/kind.js';
import type { Manifest } from '../manifests/manifest.js';
import type { Rule } from '../manifests/rbac.js';
import { stringifyJson } from '../values/stringify.js';
import type { Installation } from '../webhooks/names.js';
import type { TestCluster } from './cluster.js';
import { waitFor } from './wait-for.js';
import { firstBundle, isInForce, wired } from './wire-webhooks.js';

/** The test's own process stands in for these. */
const NOT_INSTALLED = ['Deployment', 'Service', 'PodDisruptionBudget'];
const TOKEN_SECONDS = 86_400;
const SOON = { timeoutMs: 30_000 };

/**
 * Applies an operator's manifests, with its webhooks at `url` if it has any. Resolves once the API
 * server goes by them all.
 */
export async function install(
  cluster: TestCluster,
  manifests: readonly Manifest[],
  own: Installation,
  url: string | undefined,
): Promise<void> {
  const { client } = cluster;
  const wanted = manifests.filter(({ kind }) => !NOT_INSTALLED.includes(kind));
  for (const name of new Set(wanted.flatMap(({ metadata }) => metadata.namespace ?? [])))
    await client.create(Namespace, { metadata: { name } }).catch(ignoring(isAlreadyExists));
  const loopback = url && { url, caBundle: await firstBundle(cluster, own) };
  for (const manifest of wanted) {
    await client.apply(kindOf(manifest), loopback ? wired(manifest, loopback) : manifest, {
      fieldManager: 'run-operator',
      force: true,
    });
  }
  for (const manifest of wanted) {
    const { kind, metadata, rules = [], webhooks } = manifest;
    if (kind === 'CustomResourceDefinition') await untilServed(cluster, metadata.name);
    if (webhooks) {
      await waitFor(`the ${kind} to hold`, () => isInForce(cluster, manifest, own), SOON);
      cluster.onStop(() => withdraw(cluster, manifest, own));
    }
    for (const rule of rules as Rule[]) await untilAllowed(cluster, own, metadata.namespace, rule);
  }
}

/** The next test to borrow the servers must not meet webhooks that nobody serves. */
async function withdraw(
  cluster: TestCluster,
  configuration: Manifest,
  own: Installation,
): Promise<void> {
  const { client } = cluster;
  const kind = kindOf(configuration);
  const stored = await client.get(kind, configuration.metadata);
  if (stored) await client.delete(kind, stored);
  const isGone = async (): Promise<boolean> => !(await isInForce(cluster, configuration, own));
  await waitFor(`the ${kind.kind} to lapse`, isGone, SOON);
}

function kindOf({ apiVersion, kind, metadata }: Manifest): Kind {
  const plural = `${kind.toLowerCase()}s`;
  return defineKind({ apiVersion, kind, plural, namespaced: metadata.namespace !== undefined });
}

async function untilServed({ client }: TestCluster, resource: string): Promise<void> {
  const isServed = async (): Promise<boolean> =>
    (await discover(client)).kinds.some((kind) => resourceName(kind) === resource);
  await waitFor(`${resource} to be served`, isServed, SOON);
}

/** RBAC reads roles from a cache, and a refusal before that has them would fail the test. */
async function untilAllowed(
  { client }: TestCluster,
  account: Installation,
  namespace: string | undefined,
  { apiGroups: [group], resources: [path = ''], resourceNames: [name] = [], verbs }: Rule,
): Promise<void> {
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const [resource, subresource] = path.split('/');
  const isAllowed = async (verb: string): Promise<boolean> => {
    const resourceAttributes = { namespace, group, resource, subresource, name, verb };
    const { status } = await client.review(SubjectAccessReview, {
      spec: { user, resourceAttributes },
    });
    return status.allowed;
  };
  await Promise.all(
    verbs.map((verb) => waitFor(`the right to ${verb} ${path}`, () => isAllowed(verb), SOON)),
  );
}

/** A kubeconfig that is the operator's ServiceAccount, in its namespace. */
export async function kubeconfigOf(cluster: TestCluster, account: Installation): Promise<string> {
  const { status } = (await cluster.client.writeSubresource(
    'POST',
    ServiceAccount,
    account,
    'token',
    { spec: { expirationSeconds: TOKEN_SECONDS } },
  )) as { status: { token: string } };
  const [name, file] = ['test', join(cluster.folder, `kubeconfig-${randomUUID()}`)];
  const config = {
    clusters: [{ name, cluster: { server: cluster.url, 'certificate-authority': cluster.caFile } }],
    users: [{ name, user: { token: status.token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: account.namespace } }],
    'current-context': name,
  };
  writeFileSync(file, stringifyJson({ apiVersion: 'v1', kind: 'Config', ...config }), {
    mode: 0o600,
  });
  return file;
}
