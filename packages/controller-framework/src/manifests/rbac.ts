import type { Right } from '../manager/right.js';
import { compareText } from '../values/compare.js';
import { groupBy } from '../values/maps.js';
import { clusterName, type Installation } from '../webhooks/names.js';
import { EVERYWHERE } from './controller-rights.js';
import type { Manifest } from './manifest.js';

const RBAC = 'rbac.authorization.k8s.io';
const CLUSTER = '';

export interface Rule {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly resourceNames?: readonly string[];
  readonly verbs: readonly string[];
}

/** One verb on one resource. An empty namespace or name stands for all. */
interface Grant {
  readonly namespace: string;
  readonly group: string;
  readonly resource: string;
  readonly name: string;
  readonly verb: string;
}

/** The rules for each namespace, and under the empty one those for the cluster. None says twice what another does. */
export function rulesByNamespace(
  rights: readonly Right[],
  watched: readonly string[] | undefined,
): Map<string, Rule[]> {
  const idOf = ({ namespace, group, resource, name, verb }: Grant): string =>
    [namespace, group, resource, name, verb].join(' ');
  const all = new Map(
    rights.flatMap((right) => grantsOf(right, watched)).map((grant) => [idOf(grant), grant]),
  );
  const isImplied = (grant: Grant): boolean =>
    [{ namespace: CLUSTER }, { name: '' }, { namespace: CLUSTER, name: '' }]
      .map((wider) => idOf({ ...grant, ...wider }))
      .some((id) => id !== idOf(grant) && all.has(id));
  const needed = [...all.values()]
    .filter((grant) => !isImplied(grant))
    .sort((a, b) => compareText(idOf(a), idOf(b)));
  const rules = new Map<string, Rule[]>();
  for (const alike of groupBy(needed, (grant) => idOf({ ...grant, verb: '' })).values()) {
    const [{ namespace, group, resource, name }] = alike as [Grant];
    const rule = {
      apiGroups: [group],
      resources: [resource],
      ...(name && { resourceNames: [name] }),
      verbs: alike.map(({ verb }) => verb),
    };
    rules.set(namespace, [...(rules.get(namespace) ?? []), rule]);
  }
  return rules;
}

function grantsOf(
  { verbs, on, subresource, namespace, name = '' }: Right,
  watched: readonly string[] = [CLUSTER],
): Grant[] {
  const isClusterWide = namespace === EVERYWHERE || ('namespaced' in on && !on.namespaced);
  const resource = subresource ? `${on.plural}/${subresource}` : on.plural;
  return (isClusterWide ? [CLUSTER] : namespace ? [namespace] : watched).flatMap((where) =>
    verbs.map((verb) => ({ namespace: where, group: on.group, resource, name, verb })),
  );
}

/** A role and its binding for each entry. */
export function rolesFor(account: Installation, rules: ReadonlyMap<string, Rule[]>): Manifest[] {
  const [apiVersion, name] = [`${RBAC}/v1`, clusterName(account)];
  return [...rules].flatMap(([namespace, own]) => {
    const kind = namespace ? 'Role' : 'ClusterRole';
    const metadata = { name, namespace: namespace || undefined };
    return [
      { apiVersion, kind, metadata, rules: own },
      {
        apiVersion,
        kind: `${kind}Binding`,
        metadata,
        roleRef: { apiGroup: RBAC, kind, name },
        subjects: [{ kind: 'ServiceAccount', name: account.name, namespace: account.namespace }],
      },
    ];
  });
}
