import { createHmac } from 'node:crypto';
import {
  type Controller,
  defineController,
  isEqual,
  keyOf,
  reconcile,
  type StringMap,
} from '@outtree/controller-framework';
import { ConfigMap } from '@outtree/controller-framework/kinds';
import { requeueAt } from '../../../common/requeue-at.js';
import { toBase64Url } from '../base64.js';
import { type BootstrapToken, bootstrapTokensIn } from './tokens.js';

const CLUSTER_INFO = { namespace: 'kube-public', name: 'cluster-info' };
const SIGNATURE_PREFIX = 'jws-kubeconfig-';

/** cluster-info's data, with a signature of its kubeconfig by each of these tokens and no other. */
function withSignatures(data: StringMap, tokens: readonly BootstrapToken[]): StringMap {
  const { kubeconfig } = data;
  if (kubeconfig === undefined) return data;
  const entries = Object.entries(data).filter(([key]) => !key.startsWith(SIGNATURE_PREFIX));
  for (const { id, secret } of tokens.flatMap(({ signing }) => signing ?? [])) {
    // kubeadm computes the same text and compares, so even the header's order matters.
    const header = toBase64Url(JSON.stringify({ alg: 'HS256', kid: id }));
    const mac = createHmac('sha256', secret).update(`${header}.${toBase64Url(kubeconfig)}`);
    entries.push([SIGNATURE_PREFIX + id, `${header}..${mac.digest('base64url')}`]);
  }
  return Object.fromEntries(entries);
}

export const bootstrapSigner: Controller = defineController({
  name: 'bootstrap-signer-controller',
  aliases: ['bootstrapsigner'],
  summary: 'Signs cluster-info with each bootstrap token, so that a joining node can trust it.',
  serviceAccount: 'bootstrap-signer',
  disabledByDefault: true,
  setup({ cache }) {
    const tokens = bootstrapTokensIn(cache);
    const clusterInfo = cache.of(ConfigMap, {
      namespace: CLUSTER_INFO.namespace,
      fieldSelector: { 'metadata.name': CLUSTER_INFO.name },
    });
    return reconcile(clusterInfo)
      .named('bootstrap_signer_queue')
      .watches(tokens, () => keyOf(CLUSTER_INFO))
      .with(async (info, { client, clock }) => {
        const now = clock.now();
        const valid = tokens.list().filter(({ expiresAt }) => expiresAt > now);
        const data = info.data && withSignatures(info.data, valid);
        if (!isEqual(data, info.data)) await client.update(ConfigMap, { ...info, data });
        const next = valid.reduce((first, { expiresAt }) => Math.min(first, expiresAt), Infinity);
        return requeueAt(now, next);
      });
  },
});
