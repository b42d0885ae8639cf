import {
  type ClusterFacts,
  CloudError,
  type Diagnostics,
  type Finding,
} from '@outtree/cloud-provider-api';
import { AwsError, isDenied, messageOf } from '../clients/errors.js';
import { type Backends, findBackends, hasLabels, someOf } from '../load-balancers/backends.js';
import { chooseNodeGroups } from '../load-balancers/groups/node-groups.js';
import { PREFIX } from '../load-balancers/model/annotations.js';
import { buildModel, isServed } from '../load-balancers/model/model.js';
import { CLASSIC_GROUP_PREFIX, qualifiedName } from '../load-balancers/model/names.js';
import { misspeltAnnotations } from '../load-balancers/model/other-annotations.js';
import { namedSubnets } from '../load-balancers/subnets.js';
import { type Resources, Sync } from '../load-balancers/sync.js';
import { findPodRouteTables } from '../routes/route-table.js';
import { describeHealth } from './backend-health.js';
import { checkEssentials } from './essentials.js';
import { exclusionTexts } from './exclusions.js';
import { failure, fromMessage, ok, orOk, unchecked, type Verdict, warning } from './findings.js';
import { checkGoingBack } from './going-back.js';
import { checkNodeGroups, checkRouteTable, checkSubnets } from './network-checks.js';
import { checkPermissions, type Samples } from './permissions.js';

export function createDiagnostics(resources: Resources): Diagnostics {
  return {
    checkEssentials: (nodes, call) => checkEssentials(resources, nodes, call),
    describeHealth: (service, nodes, call) =>
      describeHealth(new Sync(resources, call), service, nodes),

    async diagnose(cluster, call) {
      const sync = new Sync(resources, call);
      const backends = findBackends(sync, cluster.nodes, new Set(), call.signal);
      const checks: Record<string, () => Verdict[] | Promise<Verdict[]>> = {
        config: () => checkConfig(sync),
        'cluster tag': async () => checkClusterTag(sync, await backends),
        subnets: async () => checkSubnets(sync, await backends),
        'route table': () => checkRouteTable(sync, cluster),
        'node security groups': async () => checkNodeGroups(sync, await backends),
        backends: async () => checkBackends(sync, await backends),
        'going back': async () => checkGoingBack(sync, cluster, await backends),
        services: () => checkServices(sync, cluster),
        IAM: async () => checkPermissions(sync, await findSamples(sync, cluster, backends)),
      };
      const findings = Object.entries(checks).map(async ([check, run]): Promise<Finding[]> => {
        try {
          return (await run()).map((verdict) => ({ check, ...verdict }));
        } catch (error) {
          call.signal.throwIfAborted();
          return [{ check, ...verdictOn(error) }];
        }
      });
      return (await Promise.all(findings)).flat();
    },
  };
}

function verdictOn(error: unknown): Verdict {
  if (error instanceof CloudError) return fromMessage(failure, error.message, 'correct the set-up');
  if (!(error instanceof AwsError)) throw error;
  if (error.operation === 'AssumeRole') {
    return failure(error.message, "let this program's role assume RoleARN, or remove the key");
  }
  // The IAM check reports the denial itself.
  if (isDenied(error)) return unchecked(`${error.operation} is denied`);
  return failure(error.message, 'check the credentials, the region and the way to the endpoint');
}

function checkConfig({ cloud: { config, region, vpcId, cluster, isFromNodes } }: Sync): Verdict[] {
  const offInstance =
    "there is no instance metadata here, so the Nodes' instances stand in for the manager's own, and the credentials are this machine's";
  return [
    ok(`cluster ${cluster.id} in ${vpcId}, ${region}`),
    ...(isFromNodes ? [unchecked(offInstance)] : []),
    ...config.warnings.map((message) =>
      warning(message, 'correct or remove it in the cloud config'),
    ),
  ];
}

function checkClusterTag({ cloud: { cluster } }: Sync, { members, excluded }: Backends): Verdict[] {
  const untagged = excluded.filter(({ cause }) => cause === 'untagged');
  if (members.length > 0) return [ok(`${members.length} instances have the tag ${cluster.key}`)];
  if (untagged.length === 0) return [unchecked('no Node has a running instance')];
  const remedy = 'tag the instances, or correct KubernetesClusterID in the cloud config';
  return [failure(`no Node's instance has the tag ${cluster.key}`, remedy)];
}

function checkBackends({ cloud }: Sync, { members, excluded }: Backends): Verdict[] {
  const verdicts = Object.entries(exclusionTexts(cloud)).flatMap(([key, [cause, remedy]]) => {
    const nodes = excluded.filter((exclusion) => exclusion.cause === key).map(({ node }) => node);
    return nodes.length > 0
      ? [warning(`not a backend, because ${cause}: ${someOf(nodes)}`, remedy)]
      : [];
  });
  return orOk(verdicts, `all ${members.length} Nodes can be backends`);
}

async function checkServices(sync: Sync, { services, nodes }: ClusterFacts): Promise<Verdict[]> {
  const served = services.filter(isServed);
  const verdicts: Verdict[] = [];
  for (const service of served) {
    const report = (verdict: typeof warning, message: string): void =>
      void verdicts.push(
        fromMessage(verdict, `${qualifiedName(service.metadata)}: ${message}`, 'edit the Service'),
      );
    try {
      const model = buildModel(service, sync.cloud);
      const notes = [...model.unapplied, ...misspeltAnnotations(service)];
      for (const message of model.faults) report(failure, message);
      for (const { message } of notes) report(warning, message);
      if (model.subnets.length > 0)
        namedSubnets(await sync.read(sync.account.subnets), model.subnets);
      const unlabelled = nodes.filter((node) => !hasLabels(node, model.nodeLabels));
      if (unlabelled.length === 0) continue;
      const message = `${PREFIX}target-node-labels leaves out ${someOf(unlabelled.map((node) => node.metadata.name))}`;
      if (unlabelled.length < nodes.length) report(ok, message);
      else report(warning, `${message}, which is every Node; label some, or edit the annotation`);
    } catch (error) {
      if (!(error instanceof CloudError)) throw error;
      report(failure, messageOf(error));
    }
  }
  return orOk(verdicts, `all ${served.length} Services are valid`);
}

/** Whatever can be found: the other checks report what cannot. */
async function findSamples(
  sync: Sync,
  { routesEnabled }: ClusterFacts,
  backends: Promise<Backends>,
): Promise<Samples> {
  const { cluster } = sync.cloud;
  const [members, groups, [table]] = await Promise.all([
    backends.then(({ members: found }) => found).catch(() => []),
    sync.read(sync.account.groups).catch(() => []),
    routesEnabled ? findPodRouteTables(sync.cloud, sync.signal).catch(() => []) : [],
  ]);
  const own = groups.find(
    ({ name, tags }) => name.startsWith(CLASSIC_GROUP_PREFIX) && cluster.owns(tags),
  );
  return {
    routesEnabled,
    instance: members[0]?.instance,
    nodeGroupId: [...chooseNodeGroups(members, groups, cluster).ids][0],
    ownGroupId: own?.id,
    routeTableId: table?.RouteTableId,
  };
}
