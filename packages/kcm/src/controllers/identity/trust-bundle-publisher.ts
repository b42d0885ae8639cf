import { createHash } from 'node:crypto';
import {
  type Client,
  type Controller,
  defineController,
  isDeleting,
  reconcileKeys,
  skip,
} from '@outtree/controller-framework';
import { ClusterTrustBundle } from '../../kinds.js';
import { publisherMetrics } from './publisher-metrics.js';
import { RootCa, rootCaFlags } from './root-ca.js';

const SIGNER = 'kubernetes.io/kube-apiserver-serving';
const OF_SIGNER = { fieldSelector: { 'spec.signerName': SIGNER } };

export const trustBundlePublisher: Controller = defineController({
  name: 'kube-apiserver-serving-clustertrustbundle-publisher-controller',
  summary: `Keeps the API server's CA in the one ClusterTrustBundle of ${SIGNER}.`,
  serviceAccount: 'kube-apiserver-serving-clustertrustbundle-publisher',
  gates: ['ClusterTrustBundle'],
  removals: {
    BundleOutdated:
      "A ClusterTrustBundle of the API server's signer, other than that of the current CA.",
  },
  flags: rootCaFlags,
  setup(setup) {
    if (!setup.gates.enabled('ServingTrustBundle')) return skip('it begins with Kubernetes 1.32');
    const rootCa = new RootCa(setup);
    if (!rootCa.value) return skip('neither --root-ca-file nor the kubeconfig has a CA');
    const measured = publisherMetrics(setup, 'clustertrustbundle_publisher');
    return reconcileKeys(SIGNER)
      .named('ca_cert_publisher_cluster_trust_bundles')
      .watches(setup.cache.metadataOf(ClusterTrustBundle, OF_SIGNER), () => SIGNER)
      .onStart(rootCa.queuing(() => [SIGNER]))
      .withKey((_key, { client }) => measured(() => publish(rootCa.value, client)));
  },
});

/** The new bundle is there before the old ones go, so that no pod is left without one. */
async function publish(trustBundle: string, client: Client): Promise<void> {
  const digest = createHash('sha256').update(trustBundle).digest('hex').slice(0, 24);
  const name = `${SIGNER.replace('/', ':')}:${digest}`;
  const spec = { signerName: SIGNER, trustBundle };
  const bundles = await client.list(ClusterTrustBundle, OF_SIGNER);
  const current = bundles.find(({ metadata }) => metadata.name === name);
  if (!current)
    await client.because('BundleMissing').create(ClusterTrustBundle, { metadata: { name }, spec });
  else if (current.spec.trustBundle !== trustBundle)
    await client.because('BundleOutdated').update(ClusterTrustBundle, { ...current, spec });
  for (const other of bundles)
    if (other !== current && !isDeleting(other))
      await client.because('BundleOutdated').delete(ClusterTrustBundle, other);
}
