import { Lease } from '../kinds/cluster.js';
import { Event, Namespace, Secret } from '../kinds/core.js';
import { allow, type Right } from '../manager/right.js';
import type { LabelSelector } from '../values/selector.js';
import { callersOf } from '../webhooks/callers.js';
import { type Installation, webhookObjects } from '../webhooks/names.js';
import type { Resource } from '../resources/resource.js';
import { endpointsOf, type Webhook } from '../webhooks/webhook.js';
import { issuanceFor } from './cert-manager.js';
import { READS } from './controller-rights.js';
import { type Manifest, NAME_LABEL } from './manifest.js';
import { rolesFor, rulesByNamespace } from './rbac.js';
import { configurationsOf, crdOf, NAMESPACE_NAME } from './webhook-configurations.js';
import { type Workload, workloadOf } from './workload.js';

export interface Blueprint extends Omit<Workload, 'certificateSecret' | 'runsAlone'> {
  readonly resources: readonly Resource[];
  readonly webhooks: readonly Webhook<never>[];
  /** Those of the controllers, and those that the operator declares. */
  readonly rights: readonly Right[];
  /** Absent unless it watches only these. */
  readonly namespaces?: readonly string[];
  readonly namespaceSelector?: LabelSelector;
  readonly lease: Installation;
  readonly elects: boolean;
  readonly usesCertManager: boolean;
  readonly isShadow: boolean;
}

/** All that an operator needs in a cluster, each object after those that it depends on. */
export function manifestsOf(blueprint: Blueprint): Manifest[] {
  const { name, namespace, namespaces, namespaceSelector, resources, webhooks } = blueprint;
  const rights = [
    ...blueprint.rights,
    ...(namespaceSelector ? [allow(['list', 'watch'], Namespace)] : []),
  ];
  if (blueprint.isShadow) return shadowOf(blueprint, rights);

  const issuance = blueprint.usesCertManager ? issuanceFor(blueprint) : undefined;
  const matchExpressions = namespaces && [
    { key: NAMESPACE_NAME, operator: 'In', values: namespaces },
  ];
  const wiring = {
    name,
    namespace,
    endpoints: endpointsOf(webhooks),
    watched: namespaceSelector ?? { matchExpressions },
    annotations: issuance?.annotations,
  };
  const keepsCertificates = webhooks.length > 0 && !issuance;
  return [
    // Deleting the manifests must not try to delete one of the cluster's own.
    ...(/^(default$|kube-)/.test(namespace)
      ? []
      : [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }]),
    ...labelled(name, [
      ...resources.map((resource) => crdOf(resource, wiring)),
      ...identityOf(blueprint, [
        ...rights,
        ...leaseRights(blueprint),
        ...(keepsCertificates ? certificateRights(blueprint) : []),
      ]),
      ...(issuance?.manifests ?? []),
      ...workloadOf({
        ...blueprint,
        certificateSecret: issuance?.secret,
        runsAlone: !blueprint.elects,
      }),
      ...configurationsOf(wiring),
    ]),
  ];
}

/** It stands beside an installation, so it has names of its own and touches nothing of that. */
function shadowOf(blueprint: Blueprint, rights: readonly Right[]): Manifest[] {
  const shadow = { ...blueprint, name: `${blueprint.name}-shadow`, webhookPort: 0 };
  const reads = rights.flatMap((right) => {
    const verbs = right.verbs.filter((verb) => READS.includes(verb));
    // It lists an object that it would write, to see what the live operator has made of it.
    const comparing = { ...right, subresource: undefined, verbs: ['list'] };
    return [{ ...right, verbs }, ...(verbs.length < right.verbs.length ? [comparing] : [])];
  });
  return labelled(shadow.name, [
    ...identityOf(shadow, reads),
    ...workloadOf({ ...shadow, runsAlone: false }),
  ]);
}

function identityOf({ name, namespace, namespaces }: Blueprint, rights: Right[]): Manifest[] {
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
    ...rolesFor({ name, namespace }, rulesByNamespace(rights, namespaces)),
  ];
}

/** Without an election the Lease still carries the releases of held changes. */
function leaseRights({ lease, elects }: Blueprint): Right[] {
  const { namespace } = lease;
  return [
    allow(elects ? [...READS, 'update'] : ['get'], Lease, lease),
    allow('create', Lease, { namespace }),
    allow(['create', 'patch'], Event, { namespace }),
  ];
}

function certificateRights(blueprint: Blueprint): Right[] {
  return [
    allow([...READS, 'create', 'patch', 'update'], Secret, webhookObjects(blueprint)),
    ...callersOf(blueprint.webhooks, blueprint).map(({ kind, name }) =>
      allow([...READS, 'patch'], kind, { name }),
    ),
  ];
}

function labelled(name: string, manifests: readonly Manifest[]): Manifest[] {
  return manifests.map((manifest) => {
    const { metadata } = manifest;
    const labels = { [NAME_LABEL]: name, ...metadata.labels };
    return { ...manifest, metadata: { ...metadata, labels } };
  });
}
