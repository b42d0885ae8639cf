import { ownNamespace } from '../client/kubeconfig.js';
import type { FlagSet } from '../flags/flag.js';
import { resourceName } from '../kinds/kind.js';
import type { Right } from '../manager/right.js';
import type { Resource } from '../resources/resource.js';
import {
  type ServedWebhooks,
  serveWebhooks,
  webhookFlags,
  type WebhookFlags,
} from '../webhooks/serve-webhooks.js';
import type { Webhook } from '../webhooks/webhook.js';
import { planCommand } from './command.js';
import { explainCommand } from './explain-command.js';
import { manifestsCommand, manifestsIn } from './manifests-command.js';
import { OperatorConnection } from './operator-connection.js';
import { checkOperatorName } from './operator-name.js';
import type { Program, ProgramDefinition } from './program.js';
import type { Session } from './session.js';

type Optional = 'version' | 'summary' | 'controllers';
type ForComponents = 'component' | 'securePort' | 'gates' | 'operator';

/** What `defineOperator` takes: all that a program has, and what installs and guards its kinds. */
export interface OperatorDefinition<F extends FlagSet, Shared>
  extends
    Omit<ProgramDefinition<F, Shared>, Optional | ForComponents>,
    Partial<Pick<ProgramDefinition<F, Shared>, Optional>> {
  /** Those whose CRDs `manifests` prints. The running operator never creates a CRD. */
  readonly resources?: readonly Resource[];
  /** Every replica serves them, whether or not it leads. */
  readonly webhooks?: readonly Webhook<NoInfer<Shared>>[];
  /** What it needs beside the rights of its controllers, such as the reads of its webhooks. */
  readonly rights?: readonly Right[];
}

/**
 * Declares an operator, for `main` or `runOperator`. It finds its cluster as kubectl does, or else
 * as a pod does, and holds a Lease of its name in its own namespace. It has probes and metrics over
 * plain HTTP, can be limited to some namespaces, and comes with `manifests`, `plan`, `explain` and
 * `--shadow`. A command of its own with one of those names takes that one's place.
 */
export function defineOperator<F extends FlagSet, Shared = unknown>({
  resources = [],
  webhooks = [],
  rights = [],
  ...program
}: OperatorDefinition<F, Shared>): Program<Shared> {
  const { name, version = '0.0.0', summary = `Runs the operator ${name}.` } = program;
  const { commands = [], controllers = [] } = program;
  checkOperatorName(name);
  const unconverted = new Set(resources.map(resourceName));
  for (const { type, kind } of webhooks) {
    if (type === 'convert' && !unconverted.delete(resourceName(kind)))
      throw new TypeError(`${kind.kind} must be among the resources, and have only one conversion`);
  }
  const builtIn = [manifestsCommand(name), planCommand, explainCommand].filter(
    (each) => !commands.some((own) => own.name === each.name),
  );
  const flags = webhookFlags();
  return {
    ...program,
    version,
    summary,
    controllers,
    commands: [...builtIn, ...commands],
    operator: {
      webhookFlags: webhooks.length > 0 ? flags : undefined,
      connect: (server, instruments, onMissingRight) =>
        new OperatorConnection(server, instruments, resources, onMissingRight),
      serveWebhooks: (session) => serveIn(session as Session<Shared>, webhooks, flags),
      manifests: (session) =>
        manifestsIn(session as Session<Shared>, {
          resources,
          webhooks,
          rights,
          webhookFlags: flags,
        }),
    },
  };
}

async function serveIn<Shared>(
  session: Session<Shared>,
  webhooks: readonly Webhook<Shared>[],
  flagSet: WebhookFlags,
): Promise<ServedWebhooks | undefined> {
  const { program, settings, instruments, signal } = session.parts;
  const flags = settings.of(flagSet);
  if (webhooks.length === 0 || session.shadow || flags['webhook-port'] === 0) return undefined;
  const requester = await session.requester('webhooks');
  return serveWebhooks({
    webhooks,
    installation: { name: program.name, namespace: ownNamespace(requester.connection.server) },
    flags,
    shared: await session.shared(),
    requester,
    clientFor: (until) => session.client(requester, 'webhook-certificates', until),
    // The API server judges a certificate by the real time.
    clock: instruments.clock,
    stopping: signal,
  });
}
