import type { AuditEntry } from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';

/** The requests that kcm's controllers made as their ServiceAccounts, and if each was declared. */
export function controllersRequests(audit: readonly AuditEntry[]) {
  return kcm.controllers.flatMap((controller) => {
    const { name, rights = [] } = controller.cloudOnly ? { ...controller, rights: [] } : controller;
    return audit
      .filter(({ userAgent }) => userAgent.endsWith(`(kcm)/${name}`))
      .filter(({ user, resource }) => resource && user.startsWith('system:serviceaccount:'))
      .map(({ verb, resource, subresource, uri }) => ({
        text: `${name}: ${verb} ${uri}`,
        isDeclared: rights.some(
          ({ verbs, on, ...right }) =>
            verbs.includes(verb) &&
            ['*', resource].includes(on.plural) &&
            right.subresource === subresource,
        ),
      }));
  });
}
