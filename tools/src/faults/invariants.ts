import {
  controllerOf,
  discover,
  findCondition,
  getOrCreate,
  isConditionTrue,
  isDeleting,
  type KubeObject,
  keyOf,
  matchesSelector,
} from '@outtree/controller-framework';
import {
  Job,
  Node,
  PersistentVolume,
  Pod,
  PodDisruptionBudget,
  ReplicaSet,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import type { ApiProxy, ProxiedRequest, TestCluster } from '@outtree/controller-framework/testing';
import { follow } from '../follow.js';

/** Resolves to a function that gives every violation so far of what must hold at all times. */
export async function watchInvariants(
  cluster: TestCluster,
  proxy: ApiProxy,
): Promise<() => string[]> {
  const violations = new Set<string>();
  const report = (violation: string | false | undefined): void => {
    if (violation) violations.add(violation);
  };
  proxy.intercept(async (request) => {
    if (request.verb === 'delete')
      report(await judgeDelete(cluster, request).catch(() => undefined));
    return undefined;
  });

  const [nodes, attachments, volumes, pods, jobs, sets, budgets] = await Promise.all([
    follow(cluster, Node),
    follow(cluster, VolumeAttachment),
    follow(cluster, PersistentVolume),
    follow(cluster, Pod),
    follow(cluster, Job),
    follow(cluster, ReplicaSet),
    follow(cluster, PodDisruptionBudget),
  ]);
  const byRange = nodes.index(({ spec }) => spec.podCIDRs);
  nodes.subscribe((_before, node) => {
    for (const range of node?.spec.podCIDRs ?? [])
      report(byRange.count(range) > 1 && `the pod CIDR ${range} was given twice`);
  });
  const byVolume = attachments.index(({ spec }) => spec.source.persistentVolumeName);
  attachments.subscribe((_before, attachment) => {
    const name = attachment?.spec.source.persistentVolumeName ?? '';
    const single = volumes.get(name)?.spec.accessModes?.every((mode) => mode.includes('Once'));
    report(
      single && byVolume.count(name) > 1 && `the single-node volume ${name} was attached twice`,
    );
  });

  // Two watches do not keep step, so counts are compared by their peaks, at the end.
  const peaks = new Map<
    string,
    { name: string; made: number; counted: number; alive: number; wanted: number }
  >();
  const peaksOf = (uid: string): NonNullable<ReturnType<typeof peaks.get>> =>
    getOrCreate(peaks, uid, () => ({ name: '', made: 0, counted: 0, alive: 0, wanted: -1 }));
  const byOwner = pods.index((pod) => controllerOf(pod)?.uid);
  const isActive = (pod: Pod): boolean =>
    !isDeleting(pod) && !['Succeeded', 'Failed'].includes(pod.status.phase ?? '');
  const isHealthy = (pod: Pod): boolean =>
    !isDeleting(pod) && isConditionTrue(pod.status.conditions, 'Ready');
  pods.subscribe((before, pod) => {
    const owner = pod && controllerOf(pod);
    if (owner && owner.uid !== (before && controllerOf(before)?.uid)) peaksOf(owner.uid).made++;
    if (owner && !before)
      peaksOf(owner.uid).alive = Math.max(
        peaksOf(owner.uid).alive,
        byOwner.get(owner.uid).filter(isActive).length,
      );
    if (!pod || !before || !isHealthy(before) || !isDeleting(pod)) return;
    if (
      findCondition(pod.status.conditions, 'DisruptionTarget')?.reason !== 'EvictionByEvictionAPI'
    )
      return;
    for (const budget of budgets.inNamespace(pod.metadata.namespace)) {
      const { selector } = budget.spec;
      if (!selector || !matchesSelector(selector, pod.metadata.labels)) continue;
      report(
        pods.matching(pod.metadata.namespace, selector).filter(isHealthy).length <
          budget.status.desiredHealthy && `the budget ${keyOf(budget)} was exceeded`,
      );
    }
  });
  jobs.subscribe((_before, job) => {
    if (
      !job ||
      (job.spec.managedBy ?? 'kubernetes.io/job-controller') !== 'kubernetes.io/job-controller'
    )
      return;
    Object.assign(peaksOf(job.metadata.uid), {
      name: keyOf(job),
      counted: (job.status.succeeded ?? 0) + (job.status.failed ?? 0),
    });
  });
  sets.subscribe((_before, set) => {
    if (set)
      Object.assign(peaksOf(set.metadata.uid), {
        name: keyOf(set),
        wanted: Math.max(peaksOf(set.metadata.uid).wanted, set.spec.replicas ?? 1),
      });
  });

  // The observer misses a size that comes and goes while the API server restarts.
  proxy.intercept(({ verb, resource, body }) => {
    if (verb !== 'update' || resource !== 'replicasets' || !body.startsWith('{')) return undefined;
    const { metadata, spec } = JSON.parse(body) as ReplicaSet;
    peaksOf(metadata.uid).wanted = Math.max(peaksOf(metadata.uid).wanted, spec.replicas ?? 1);
    return undefined;
  });

  return () => {
    for (const { name, made, counted, alive, wanted } of peaks.values()) {
      report(counted > made && `the Job ${name} counted ${counted} of its ${made} pods`);
      report(
        wanted >= 0 &&
          alive > wanted &&
          `the ReplicaSet ${name} had ${alive} pods, and never wanted more than ${wanted}`,
      );
    }
    return [...violations];
  };
}

async function judgeDelete(
  { client }: TestCluster,
  { url, body, name, userAgent, resource }: ProxiedRequest,
): Promise<string | undefined> {
  if (!name) return undefined;
  const { preconditions } = JSON.parse(body || '{}') as {
    preconditions?: { uid?: string; resourceVersion?: string };
  };
  if (!preconditions?.uid)
    return `a delete of ${resource} named no UID, and could have hit a namesake`;
  if (!/(generic-garbage-collector|\/garbage-collector-controller)$/.test(userAgent))
    return undefined;

  const { metadata } = (await client.getPath(url.pathname)) as KubeObject;
  if (
    metadata.uid !== preconditions.uid ||
    metadata.resourceVersion !== (preconditions.resourceVersion ?? metadata.resourceVersion)
  )
    return undefined;
  const { kinds } = await discover(client);
  for (const reference of metadata.ownerReferences ?? []) {
    const kind = kinds.find(
      (each) => each.apiVersion === reference.apiVersion && each.kind === reference.kind,
    );
    const owner =
      kind && (await client.get(kind, { namespace: metadata.namespace, name: reference.name }));
    if (owner?.metadata.uid === reference.uid && !isDeleting(owner))
      return `${resource} ${keyOf(metadata)} was collected while its owner lived`;
  }
  return undefined;
}
