import { ConfigMap, Secret } from '../kinds/core.js';
import type { Manifest } from '../manifests/manifest.js';
import { digest } from '../runtime/child.js';
import { systemClock } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import { stringifyJson } from '../values/stringify.js';
import { caBundleOf, readKeyring, rotatedData } from '../webhooks/keyring.js';
import { type Installation, serviceHost, webhookObjects } from '../webhooks/names.js';
import type { TestCluster } from './cluster.js';

const PROBE = 'probe.testing.outtree';
const PROBE_LABEL = 'outtree/webhook-probe';

interface Called {
  readonly clientConfig: { readonly service: { readonly path: string } };
}

export interface Loopback {
  readonly url: string;
  readonly caBundle: string;
}

/**
 * Makes the operator's certificates, unless it has some. Nothing shows when the API server has read
 * a CRD's new bundle, so each CRD has it from the start.
 */
export async function firstBundle({ client }: TestCluster, own: Installation): Promise<string> {
  const [metadata, host] = [webhookObjects(own), serviceHost(own)];
  const { data } =
    (await client.get(Secret, metadata)) ??
    (await client.create(Secret, {
      metadata,
      data: await rotatedData({ kept: {} }, host, systemClock.now()),
    }));
  return caBundleOf(readKeyring(data, host));
}

/** The manifest with a URL in place of the Service. A configuration also gets a probe for `isInForce`. */
export function wired(manifest: Manifest, { url, caBundle }: Loopback): Manifest {
  const rewired = (called: Called): object => ({
    ...called,
    clientConfig: { url: url + called.clientConfig.service.path, caBundle },
  });
  const { spec, webhooks } = manifest as {
    spec?: { conversion?: { webhook: Called } };
    webhooks?: Called[];
  };
  if (spec?.conversion) {
    const conversion = { ...spec.conversion, webhook: rewired(spec.conversion.webhook) };
    return { ...manifest, spec: { ...spec, conversion } };
  }
  const probe = {
    name: PROBE,
    clientConfig: { url: `${url}/probe`, caBundle },
    rules: [
      { apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] },
    ],
    objectSelector: { matchLabels: probeLabels(manifest) },
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
  };
  return webhooks ? { ...manifest, webhooks: [...webhooks.map(rewired), probe] } : manifest;
}

/** Whether the API server goes by this configuration, which shows in that its probe fails. */
export function isInForce(
  { client }: TestCluster,
  configuration: Manifest,
  { namespace }: Installation,
): Promise<boolean> {
  const metadata = { namespace, name: 'probe', labels: probeLabels(configuration) };
  const asDryRun = { fieldManager: 'probe', dryRun: 'All' };
  return client.apply(ConfigMap, { metadata }, asDryRun).then(
    () => false,
    (error: unknown) => messageOf(error).includes(PROBE),
  );
}

function probeLabels(configuration: Manifest): Record<string, string> {
  return { [PROBE_LABEL]: digest(stringifyJson(configuration)) };
}
