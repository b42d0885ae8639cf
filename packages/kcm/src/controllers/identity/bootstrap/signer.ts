import {
  type Controller,
  defineController,
  isEqual,
  keyOf,
  reconcile,
  requeueAt,
} from '@outtree/controller-framework';
import { ConfigMap } from '@outtree/controller-framework/kinds';
import { least } from '../../../numbers.js';
import { withSignatures } from './signatures.js';
import { bootstrapTokensIn } from './tokens.js';

const CLUSTER_INFO = { namespace: 'kube-public', name: 'cluster-info' };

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
        if (!isEqual(data, info.data))
          await client.because('SignaturesOutdated').update(ConfigMap, { ...info, data });
        return requeueAt(now, least(valid.map(({ expiresAt }) => expiresAt)));
      });
  },
});
