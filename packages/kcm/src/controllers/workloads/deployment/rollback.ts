import { annotationOf } from '@outtree/controller-framework';
import { parseInt64 } from '@outtree/controller-framework/component';
import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { withEntries } from '../../../labels.js';
import { annotationsOf, revisionOf, revisionsOf, ROLLBACK_TO } from './annotations.js';
import { hasTemplateOf, withoutHash } from './template.js';

interface Rollback<D> {
  /** The Deployment to save, which no longer asks for a rollback. */
  readonly deployment: D;
  readonly type: 'normal' | 'warning';
  readonly reason: string;
  readonly message: string;
}

/** The revision that the deprecated annotation asks for. Zero means the previous one. */
export function rollbackRequest(deployment: Deployment): bigint | undefined {
  return parseInt64(annotationOf(deployment, ROLLBACK_TO));
}

export function rollBack<D extends Deployment>(
  deployment: D,
  sets: readonly ReplicaSet[],
): Rollback<D> {
  const requested = rollbackRequest(deployment);
  const revision = requested === 0n ? revisionsOf(sets)[1] : requested;
  const target = sets.find((set) => revisionOf(set) === revision);
  const restoring = (source: Deployment | ReplicaSet): D => {
    const annotations = withEntries(annotationsOf(deployment, 'bookkeeping'), {
      ...annotationsOf(source, 'shared'),
      [ROLLBACK_TO]: undefined,
    });
    const template =
      source === deployment ? source.spec.template : withoutHash(source.spec.template ?? {});
    return {
      ...deployment,
      metadata: { ...deployment.metadata, annotations },
      spec: { ...deployment.spec, template },
    };
  };
  const refused = (reason: string, message: string): Rollback<D> => ({
    deployment: restoring(deployment),
    type: 'warning',
    reason,
    message,
  });
  if (!target || revision === undefined)
    return refused(
      'DeploymentRollbackRevisionNotFound',
      'There is no such revision to roll back to; kubectl rollout history lists them',
    );
  if (hasTemplateOf(deployment, target))
    return refused(
      'DeploymentRollbackTemplateUnchanged',
      `Revision ${revision} is the present template, so nothing was rolled back`,
    );
  return {
    deployment: restoring(target),
    type: 'normal',
    reason: 'DeploymentRollback',
    message: `Went back to the template of revision ${revision}`,
  };
}
