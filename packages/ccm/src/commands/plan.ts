import { CloudControllers, createCall } from '@outtree/cloud-provider-api';
import {
  type Command,
  defineCommand,
  flag,
  formatPlan,
  type Invocation,
  keyOf,
  messageOf,
  outputFlags,
  type Plan,
  planCommand,
  planExitCode,
  UsageError,
} from '@outtree/controller-framework';
import { Node, Service } from '@outtree/controller-framework/kinds';
import { type Cloud, readOnlyCall } from '../cloud.js';
import { classFlags } from '../controllers/services/class.js';
import { backendsAmong } from '../controllers/services/eligibility.js';
import { pauseOf } from '../controllers/services/pause.js';
import { scopeOf, standingOf } from '../controllers/services/standing.js';
import { verdictOn } from '../essentials/verdict.js';
import { asApplied, assertClassKept } from './applied-service.js';
import { readManifestFile } from './documents.js';
import { servicesIn } from './service-manifests.js';

const flags = {
  ...outputFlags,
  filename: {
    ...flag.string(
      '',
      'Plan just the Services in this manifest, as if it were applied. "-" is standard input.',
    ),
    short: 'f',
  },
};

export const plan: Command<Cloud> = defineCommand<typeof flags, Cloud>({
  name: 'plan',
  summary: planCommand.summary,
  flags,
  async run(invocation) {
    const result = await (invocation.flags.filename ? preview(invocation) : invocation.plan());
    invocation.print(formatPlan(result, invocation.flags.output));
    return planExitCode(result);
  },
});

async function preview({
  flags: { filename },
  flagsOf,
  connect,
  prepare,
  signal,
  log,
}: Invocation<typeof flags, Cloud>): Promise<Plan> {
  const manifests = servicesIn(await readManifestFile(filename, signal));
  const client = await connect();
  const {
    name,
    provider: { loadBalancers, diagnostics },
  } = await prepare();
  if (!loadBalancers) throw new UsageError(`the provider ${name} has no load balancers`);
  const [nodes, services] = await Promise.all([client.list(Node), client.list(Service)]);
  const controller = CloudControllers.service.name;
  const result: Plan = { changes: [], warnings: [], errors: [] };
  const findings = await diagnostics?.checkEssentials?.(nodes, readOnlyCall(signal, log));
  const { problem } = verdictOn(findings ?? []);
  if (problem) return { ...result, errors: [{ controller, subject: 'cloud', message: problem }] };
  const scope = scopeOf(flagsOf(classFlags)['load-balancer-class'], loadBalancers);
  const known: Service[] = [...services];

  for (const manifest of manifests) {
    const live = services.find((service) => keyOf(service) === keyOf(manifest));
    const service = asApplied(manifest, live, known);
    known.push(service);
    const subject = `Service ${keyOf(service)}`;
    const call = createCall({
      signal,
      planning: true,
      onChange: (change) => result.changes.push({ controller, ...change }),
      onWarning: ({ reason, message }) =>
        result.warnings.push({ controller, subject, message: `${reason}: ${message}` }),
    });
    try {
      if (live) assertClassKept(live, service);
      const wasServed = live && standingOf(live, scope).is === 'wanted';
      const standing = standingOf(service, scope, wasServed);
      if (standing.is === 'blocked') call.warn(standing.problem);
      if (standing.is !== 'wanted' && standing.is !== 'unwanted') continue;
      const paused = pauseOf(service);
      if (paused) {
        call.warn({ reason: 'Paused', message: paused });
      } else if (standing.is === 'unwanted') {
        await loadBalancers.delete(service, call);
      } else {
        for (const problem of (await loadBalancers.ensure(service, backendsAmong(nodes), call))
          .unapplied)
          call.warn(problem);
      }
    } catch (error) {
      result.errors.push({ controller, subject, message: messageOf(error) });
    }
  }
  return result;
}
