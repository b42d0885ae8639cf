import { type Kind, resourceName } from '../kinds/kind.js';
import type { StringMap } from '../values/maps.js';
import type { LabelSelector, Requirement } from '../values/selector.js';
import { configurationKind } from '../webhooks/callers.js';
import { clusterName, type Installation, webhookObjects } from '../webhooks/names.js';
import type { Resource } from '../resources/resource.js';
import type { Endpoint } from '../webhooks/webhook.js';
import type { Manifest } from './manifest.js';

export const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

export interface Wiring extends Installation {
  readonly endpoints: readonly Endpoint[];
  /** The namespaces that the operator watches. */
  readonly watched: LabelSelector;
  readonly annotations?: StringMap;
}

export function crdOf(resource: Resource, wiring: Wiring): Manifest {
  const crd = resource.crd as unknown as Manifest & { readonly spec: object };
  const endpoint = wiring.endpoints.find(
    ({ type, kind }) => type === 'convert' && resourceName(kind) === resourceName(resource),
  );
  if (!endpoint) return crd;
  const webhook = { conversionReviewVersions: ['v1'], clientConfig: wayTo(endpoint, wiring) };
  const annotations = wiring.annotations && { ...crd.metadata.annotations, ...wiring.annotations };
  return {
    ...crd,
    metadata: { ...crd.metadata, ...(annotations && { annotations }) },
    spec: { ...crd.spec, conversion: { strategy: 'Webhook', webhook } },
  };
}

export function configurationsOf(wiring: Wiring): Manifest[] {
  return (['mutate', 'validate'] as const).flatMap((type) => {
    const { apiVersion, kind } = configurationKind(type);
    const metadata = { name: clusterName(wiring), annotations: wiring.annotations };
    const webhooks = wiring.endpoints
      .filter((endpoint) => endpoint.type === type)
      .map((endpoint) => entryOf(endpoint, wiring));
    return webhooks.length > 0 ? [{ apiVersion, kind, metadata, webhooks }] : [];
  });
}

function wayTo({ name }: Endpoint, installation: Installation): object {
  return { service: { ...webhookObjects(installation), path: `/${name}` } };
}

function entryOf(endpoint: Endpoint, wiring: Wiring): object {
  const { type, kind, timeoutSeconds, objectSelector, namespaceSelector = {} } = endpoint;
  const { operations = ['CREATE', 'UPDATE'], failurePolicy = 'Fail' } = endpoint;
  const spared = [...new Set([wiring.namespace, 'kube-system', 'kube-node-lease'])];
  const matchExpressions = [
    ...[wiring.watched, namespaceSelector].flatMap(requirementsOf),
    ...(isBuiltIn(kind) ? [{ key: NAMESPACE_NAME, operator: 'NotIn', values: spared }] : []),
  ];
  return {
    name: `${endpoint.name}.${wiring.name}`,
    clientConfig: wayTo(endpoint, wiring),
    rules: [
      {
        apiGroups: [kind.group],
        apiVersions: kind.apiVersion.split('/').slice(-1),
        resources: [kind.plural],
        operations,
      },
    ],
    matchPolicy: 'Equivalent',
    namespaceSelector: matchExpressions.length > 0 ? { matchExpressions } : undefined,
    objectSelector,
    matchConditions: [
      { name: 'more-than-finalizers', expression: moreThanFinalizers() },
      // No selector of namespaces spares these, and without Nodes no pod of the operator starts.
      ...(isBuiltIn(kind) && !kind.namespaced
        ? [{ name: 'not-the-cluster-itself', expression: notTheClusterItself(wiring) }]
        : []),
    ],
    failurePolicy,
    timeoutSeconds,
    sideEffects: 'None',
    reinvocationPolicy: type === 'mutate' ? 'IfNeeded' : undefined,
    admissionReviewVersions: ['v1'],
  };
}

/** The operator's own pods can depend on these kinds. */
function isBuiltIn({ group }: Kind): boolean {
  return !group.includes('.') || group.endsWith('.k8s.io');
}

function requirementsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector): Requirement[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => ({
      key,
      operator: 'In',
      values: [value],
    })),
    ...matchExpressions,
  ];
}

/** The API server decides this, so that an object can be let go also while the operator is away. */
function moreThanFinalizers(): string {
  const differs = (field: string, ignored: readonly string[]): string[] => {
    const [now, before] = [`object${field}`, `oldObject${field}`];
    const counts = `!(k in ${JSON.stringify(ignored)})`;
    return [
      `${now}.exists(k, ${counts} && (!(k in ${before}) || ${now}[k] != ${before}[k]))`,
      `${before}.exists(k, ${counts} && !(k in ${now}))`,
    ];
  };
  return [
    'request.operation != "UPDATE"',
    'object.metadata.?finalizers.orValue([]) == oldObject.metadata.?finalizers.orValue([])',
    ...differs('.metadata', ['finalizers', 'managedFields', 'resourceVersion']),
    ...differs('', ['metadata']),
  ].join(' ||\n');
}

function notTheClusterItself({ name, namespace }: Installation): string {
  const users = [
    `system:serviceaccount:${namespace}:${name}`,
    'system:apiserver',
    'system:kube-controller-manager',
  ];
  const groups = ['system:nodes', 'system:serviceaccounts:kube-system'];
  return [
    `!(request.userInfo.username in ${JSON.stringify(users)})`,
    `!request.userInfo.groups.exists(g, g in ${JSON.stringify(groups)})`,
  ].join(' &&\n');
}
