import { CloudConfigError, type Finding, Taints } from '@outtree/cloud-provider-api';
import {
  type Client,
  type Command,
  defineCommand,
  type Invocation,
  keyOf,
  outputFlags,
} from '@outtree/controller-framework';
import { reportFindings } from '@outtree/controller-framework/component';
import { Node, Service } from '@outtree/controller-framework/kinds';
import { type Cloud, readOnlyCall } from '../cloud.js';
import { hasTaint } from '../controllers/nodes/view.js';
import { nodeRoutes } from '../controllers/routes/controller.js';
import { routeFlags } from '../controllers/routes/flags.js';
import { classFlags } from '../controllers/services/class.js';
import { backendsAmong, exclusionOf } from '../controllers/services/eligibility.js';
import { type Scope, scopeOf, standingOf } from '../controllers/services/standing.js';

export const doctor: Command<Cloud> = defineCommand<typeof outputFlags, Cloud>({
  name: 'doctor',
  summary:
    "Check the cloud's set-up for this cluster, and change nothing. Exits 0 if all is well, and 2 for warnings or errors.",
  flags: outputFlags,
  async run(invocation) {
    const findings = await examine(await invocation.connect(), invocation).catch(
      (error: unknown): Finding[] => {
        if (!(error instanceof CloudConfigError)) throw error;
        return [
          {
            check: 'config',
            status: 'error',
            message: error.message,
            remedy: 'correct it and run again; nothing else was checked',
          },
        ];
      },
    );
    return reportFindings(findings, invocation.flags.output, invocation.print);
  },
});

async function examine(
  client: Client,
  { prepare, flagsOf, isSelected, signal, log }: Invocation<typeof outputFlags, Cloud>,
): Promise<Finding[]> {
  const { name, provider } = await prepare();
  const [nodes, services] = await Promise.all([client.list(Node), client.list(Service)]);
  const routing = flagsOf(routeFlags);
  const scope = scopeOf(flagsOf(classFlags)['load-balancer-class'], provider.loadBalancers);
  const facts = {
    nodes: backendsAmong(nodes),
    services: services.filter((service) => standingOf(service, scope).is === 'wanted'),
    routesEnabled:
      isSelected(nodeRoutes) &&
      routing['configure-cloud-routes'] &&
      routing['cluster-cidr'].length > 0,
  };
  const call = readOnlyCall(signal, log);
  const fromCloud = (await provider.diagnostics?.diagnose(facts, call)) ?? [
    { check: 'cloud', status: 'unchecked', message: `the provider ${name} has no checks` },
  ];
  // These go by all Nodes, and not just the backends, so they may find what keeps ccm from being ready.
  const essentials = fromCloud.some(isError)
    ? []
    : await provider.diagnostics?.checkEssentials?.(nodes, call);
  return [
    ...fromCloud,
    ...(essentials?.filter(isError) ?? []),
    ...services.flatMap((service) => serviceFindings(service, scope)),
    ...nodes.flatMap((node) => nodeFindings(node, facts.nodes.length > 0)),
  ];
}

function isError({ status }: Finding): boolean {
  return status === 'error';
}

function serviceFindings(service: Service, scope: Scope): Finding[] {
  const standing = standingOf(service, scope);
  if (standing.is !== 'blocked') return [];
  const message = `${keyOf(service)}: ${standing.cause}`;
  return [{ check: 'services', status: 'warning', message, remedy: standing.remedy }];
}

function nodeFindings(node: Node, othersServe: boolean): Finding[] {
  const { name } = node.metadata;
  const exclusion = exclusionOf(node);
  const findings: Finding[] = [];
  if (exclusion) {
    // Someone chose this, as kubeadm does for the control plane, so it is a fault only if none is left.
    findings.push({
      check: 'backends',
      status: othersServe ? 'ok' : 'warning',
      message: `Node ${name} is not a backend, because ${exclusion.cause}`,
      remedy: exclusion.remedy,
    });
  }
  if (hasTaint(node, Taints.uninitialized)) {
    findings.push({
      check: 'nodes',
      status: 'warning',
      message: `Node ${name} is not initialised`,
      remedy: 'check that cloud-node-controller runs, and read the events of the Node',
    });
  }
  return findings;
}
