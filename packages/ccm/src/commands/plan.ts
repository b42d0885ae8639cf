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
import {
  backendsAmong,
  mayOwnLoadBalancer,
  wantsLoadBalancer,
} from '../controllers/services/eligibility.js';
import { pauseOf } from '../controllers/services/pause.js';
import { verdictOn } from '../essentials/verdict.js';
import { asApplied } from './applied-service.js';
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
      const paused = pauseOf(service);
      if (paused) {
        call.warn({ reason: 'Paused', message: paused });
      } else if (!wantsLoadBalancer(service)) {
        if (live && mayOwnLoadBalancer(live)) await loadBalancers.delete(service, call);
      } else if (loadBalancers.serves?.(service) !== false) {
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
