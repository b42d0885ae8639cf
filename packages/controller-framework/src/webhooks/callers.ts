import type { Client } from '../client/client.js';
import {
  MutatingWebhookConfiguration,
  ValidatingWebhookConfiguration,
} from '../kinds/extensions.js';
import { CustomResourceDefinition } from '../kinds/cluster.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import { annotationOf, type KubeObject } from '../values/object.js';
import { clusterName, INJECT_CA_FROM, type Installation, webhookObjects } from './names.js';
import type { Webhook } from './webhook.js';

interface ClientConfig {
  readonly service?: Installation;
  readonly url?: string;
  readonly caBundle?: string;
}

/** A webhook configuration or a CRD. */
export interface Caller extends KubeObject {
  readonly webhooks?: readonly { readonly name: string; readonly clientConfig: ClientConfig }[];
  readonly spec?: {
    readonly conversion?: { readonly webhook?: { readonly clientConfig?: ClientConfig } };
  };
}

export interface CallerName {
  readonly kind: Kind;
  readonly name: string;
}

export function configurationKind(type: 'validate' | 'mutate'): Kind {
  return type === 'mutate' ? MutatingWebhookConfiguration : ValidatingWebhookConfiguration;
}

/** The objects that tell the API server to call these webhooks. */
export function callersOf(
  webhooks: readonly Webhook<never>[],
  installation: Installation,
): CallerName[] {
  const all = webhooks.map(({ type, kind }) =>
    type === 'convert'
      ? { kind: CustomResourceDefinition, name: resourceName(kind) }
      : { kind: configurationKind(type), name: clusterName(installation) },
  );
  return [...new Map(all.map((each) => [`${each.kind.kind} ${each.name}`, each])).values()];
}

/**
 * The entries whose `caBundle` is this installation's to keep: those that lead to its Service, or
 * to loopback. To write another installation's, or cert-manager's, would start an endless fight.
 */
export function ownEntries(
  caller: Caller,
  installation: Installation,
): { readonly name: string; readonly caBundle?: string }[] {
  if (annotationOf(caller, INJECT_CA_FROM)) return [];
  const own = webhookObjects(installation);
  const clientConfig = caller.spec?.conversion?.webhook?.clientConfig ?? {};
  return (caller.webhooks ?? [{ name: '', clientConfig }])
    .filter(({ clientConfig: { service, url = '' } }) =>
      service
        ? service.name === own.name && service.namespace === own.namespace
        : /^https:\/\/(127\.0\.0\.1|localhost)[:/]/.test(url),
    )
    .map(({ name, clientConfig: { caBundle } }) => ({ name, caBundle }));
}

/** Fails with a conflict if the caller has changed since it was read. */
export async function inject(
  client: Client,
  kind: Kind,
  caller: Caller,
  installation: Installation,
  caBundle: string,
): Promise<void> {
  const stale = ownEntries(caller, installation).filter((entry) => entry.caBundle !== caBundle);
  if (stale.length === 0) return;
  const clientConfig = { caBundle };
  const patch = caller.webhooks
    ? { webhooks: stale.map(({ name }) => ({ name, clientConfig })) }
    : { spec: { conversion: { webhook: { clientConfig } } } };
  await client.because('BundleOutdated').strategicPatch(kind, caller, patch, { ifUnchanged: true });
}
