import { Lease } from '../../kinds/cluster.js';
import { Event, ServiceAccount } from '../../kinds/core.js';
import type { Right } from '../../manager/right.js';
import { groupBy } from '../../values/maps.js';
import type { ObjectName } from '../../values/object.js';
import type { Participant } from './trial-setup.js';

export const ACCOUNTS_NAMESPACE = 'kube-system';

/** The rights that one part of a program needs under one identity. */
export interface Need {
  /** A controller's name, or the like of `leader election`. */
  readonly of: string;
  /** The ServiceAccount that it acts as. Absent for the kubeconfig's identity. */
  readonly account?: string;
  /** The one that it would act as under `--use-service-account-credentials`. */
  readonly unusedAccount?: string;
  readonly rights: readonly Right[];
}

export interface Running {
  readonly participants: readonly Participant[];
  readonly useServiceAccounts: boolean;
  /** Empty without an election. */
  readonly leases: readonly Required<ObjectName>[];
}

/** The declared rights whose gates are on. */
export function rightsOf({ descriptor: { rights = [] }, gates }: Participant): Right[] {
  return rights.filter((right) => right.gates?.every((gate) => gates.enabled(gate)) ?? true);
}

export function needsOf({ participants, useServiceAccounts, leases }: Running): Need[] {
  const ofControllers = participants.map((participant): Need => {
    const { name, serviceAccount } = participant.descriptor;
    return {
      of: name,
      [useServiceAccounts ? 'account' : 'unusedAccount']: serviceAccount,
      rights: rightsOf(participant).filter(({ asCache }) => !asCache),
    };
  });
  const accounts = new Set(ofControllers.flatMap(({ account }) => account ?? []));
  const namespace = ACCOUNTS_NAMESPACE;
  const tokens = [...accounts].map((name): Right => ({
    verbs: ['create'],
    on: ServiceAccount,
    subresource: 'token',
    namespace,
    name,
  }));
  return [
    { of: 'the caches', rights: participants.flatMap(cacheRightsOf) },
    { of: 'events', rights: [{ verbs: ['create', 'patch'], on: Event }] },
    {
      of: 'leader election',
      rights: leases.map((lease) => ({ verbs: ['get', 'update'], on: Lease, ...lease })),
    },
    { of: 'token requests', rights: tokens },
    ...ofControllers,
  ].filter(({ rights }) => rights.length > 0);
}

function cacheRightsOf(participant: Participant): Right[] {
  return [
    ...participant.watched.map(({ kind, namespace, name }) => ({
      verbs: ['list', 'watch'],
      on: kind,
      namespace,
      name,
    })),
    ...rightsOf(participant).filter(({ asCache }) => asCache),
  ];
}

/** Such as `get, update leases.coordination.k8s.io named x in kube-system; create pods`. */
export function describeRights(rights: readonly Right[]): string {
  const unique = (texts: readonly string[]): string[] => [...new Set(texts)];
  const byTarget = groupBy(rights, ({ on, subresource, namespace, verbs }) =>
    JSON.stringify([on.group, on.plural, subresource, namespace, verbs]),
  );
  const phrases = [...byTarget.values()].flatMap((alike) =>
    alike.slice(0, 1).map(({ verbs, on: { group, plural }, subresource, namespace }) => {
      const names = alike.map(({ name }) => name ?? '');
      return [
        verbs.join(', '),
        ` ${plural}`,
        group && `.${group}`,
        subresource && `/${subresource}`,
        names.includes('') ? '' : ` named ${unique(names).join(', ')}`,
        namespace && ` in ${namespace}`,
      ].join('');
    }),
  );
  return phrases.join('; ');
}
