import { stringify } from 'yaml';
import { readElectionSettings } from '../election/election-flags.js';
import { type Flag, flag, type FlagSet } from '../flags/flag.js';
import type { Right } from '../manager/right.js';
import { reasonToSkip } from '../manager/selection.js';
import { rightsOfController } from '../manifests/controller-rights.js';
import { manifestsOf } from '../manifests/manifests.js';
import { UsageError } from '../support/errors.js';
import { getOrCreate } from '../values/maps.js';
import { parseSelector } from '../values/selector.js';
import type { Resource } from '../resources/resource.js';
import type { WebhookFlags } from '../webhooks/serve-webhooks.js';
import type { Webhook } from '../webhooks/webhook.js';
import type { Command } from './command.js';
import { operatorFlags, probeFlags } from './operator-flags.js';
import { shadowFlags } from './program-flags.js';
import type { Session } from './session.js';
import { checkNamespace, namedNamespaces } from './watched-namespaces.js';

/** They speak of the machine that prints the manifests, and would mean nothing in a pod. */
const LOCAL_FLAGS = ['kubeconfig', 'context', 'config'];

type ManifestFlags = Record<'image' | 'namespace', Flag<string>> &
  Record<'replicas', Flag<number>> &
  Record<'cert-manager', Flag<boolean>>;

/** What `defineOperator` knows beyond its program. */
export interface Installable {
  readonly resources: readonly Resource[];
  readonly webhooks: readonly Webhook<never>[];
  readonly rights: readonly Right[];
  readonly webhookFlags: WebhookFlags;
}

function manifestFlags(name: string): ManifestFlags {
  return {
    image: flag.string('', 'The image whose entry point is this operator. It must be given.'),
    namespace: { ...flag.string(name, 'The namespace to install it in.'), short: 'n' },
    replicas: flag.integer(
      0,
      'How many pods run it. Unless given, that is 2 with webhooks and 1 without.',
      { min: 1 },
    ),
    'cert-manager': flag.boolean(false, 'Have cert-manager issue the certificate of the webhooks.'),
  };
}

export function manifestsCommand(name: string): Command {
  return {
    name: 'manifests',
    summary:
      'Print all that installs the operator, for kubectl apply -f -. It needs no cluster. The other flags that it is given go to the pods.',
    flags: manifestFlags(name),
    async run({ manifests, print }) {
      for (const manifest of (await manifests?.()) ?? [])
        // kubectl reads YAML 1.1, in which a bare `on` or `y` is a boolean.
        print(`---\n${stringify(manifest, { version: '1.1', aliasDuplicateObjects: false })}`);
      return 0;
    },
  };
}

/** The manifests that the flags of this session ask for. */
export async function manifestsIn<Shared>(
  session: Session<Shared>,
  { resources, webhooks, rights, webhookFlags }: Installable,
): Promise<object[]> {
  const { program, settings, flags } = session.parts;
  const own = manifestFlags(program.name);
  const { image, namespace, replicas, 'cert-manager': usesCertManager } = settings.of(own);
  if (!/^\S+$/.test(image)) throw new UsageError('--image must name the image of the operator');
  checkNamespace('namespace', namespace);
  const args = settings.asArguments([...LOCAL_FLAGS, ...Object.keys(own)]);
  settings.imply({ 'leader-elect-resource-namespace': namespace });
  const elects = readElectionSettings(settings, flags.election) !== undefined;
  const election = settings.of(flags.election);
  const isShadow = flags.canShadow && settings.of(shadowFlags).shadow;
  const serving = settings.of(webhookFlags);
  const webhookPort = webhooks.length > 0 ? serving['webhook-port'] : 0;
  if (webhooks.length > 0 && (webhookPort === 0 || serving['webhook-cert-dir']))
    throw new UsageError(
      'the manifests need a --webhook-port, and mount a --webhook-cert-dir only for --cert-manager',
    );
  if (usesCertManager && webhooks.length === 0)
    throw new UsageError('--cert-manager: this operator has no webhooks');
  if (replicas > 1 && !elects) throw new UsageError('several --replicas need --leader-elect');

  const watching = settings.of(operatorFlags);
  const selector = watching['namespace-selector'];
  return manifestsOf({
    name: program.name,
    namespace,
    image,
    args,
    replicas: replicas || (webhookPort && elects && !isShadow ? 2 : 1),
    drainMs: Math.max(watching['drain-timeout'], webhookPort && serving['webhook-shutdown-delay']),
    healthPort: settings.of(probeFlags)['health-port'],
    webhookPort,
    resources,
    webhooks,
    namespaces: namedNamespaces(watching),
    namespaceSelector: selector ? parseSelector(selector) : undefined,
    rights: [...rights, ...(await rightsOfControllers(session))],
    lease: {
      namespace: election['leader-elect-resource-namespace'],
      name: election['leader-elect-resource-name'],
    },
    elects,
    usesCertManager,
    isShadow,
  });
}

async function rightsOfControllers<Shared>(session: Session<Shared>): Promise<Right[]> {
  const { program, settings, flags, instruments } = session.parts;
  const [shared, gates] = [await session.shared(), session.gatesUnasked];
  const { controllers: selected } = settings.of(flags.selection);
  const singletons = new Map<unknown, unknown>();
  const rights: Right[] = [];
  for (const controller of [
    ...program.controllers.filter((each) => reasonToSkip(each, selected, gates) === undefined),
    ...session.added,
  ]) {
    if (controller.cloudOnly) continue;
    const setup = {
      ...instruments,
      name: controller.name,
      flags: settings.of<FlagSet>(controller.flags ?? {}),
      gates,
      apiServerCa: undefined,
      once: <T>(create: () => T) => getOrCreate(singletons, create, create) as T,
      addReadinessCheck: () => undefined,
    };
    rights.push(...(await rightsOfController(controller, setup, shared)));
  }
  return rights;
}
