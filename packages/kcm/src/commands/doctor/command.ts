import { type Command, defineCommand, outputFlags } from '@outtree/controller-framework';
import { reportFindings, runChecks } from '@outtree/controller-framework/component';
import { authorityFlags } from '../../controllers/identity/certificates/authority.js';
import { csrSigner } from '../../controllers/identity/certificates/signer.js';
import { rootCaPublisher } from '../../controllers/identity/root-ca-publisher.js';
import { rootCaFlags } from '../../controllers/identity/root-ca.js';
import { serviceAccountToken } from '../../controllers/identity/tokens/controller.js';
import { nodeIpam } from '../../controllers/nodes/ipam/controller.js';
import { ipamFlags } from '../../controllers/nodes/ipam/flags.js';
import { horizontalPodAutoscaler } from '../../controllers/workloads/autoscaler/controller.js';
import { checkAccountKey } from './account-key.js';
import { checkMetricsApis } from './metrics-apis.js';
import { checkPodRanges } from './pod-ranges.js';
import { checkRootCa } from './root-ca.js';
import { checkSigningCas } from './signing-cas.js';

export const doctor: Command = defineCommand({
  name: 'doctor',
  summary:
    'Check the release, the APIs, the rights, the keys and the pod ranges for these flags, and change nothing. Exits 0 if all is well, and 2 otherwise.',
  flags: outputFlags,
  async run({ examine, flags, flagsOf, isSelected, clock, signal, print }) {
    if (!examine) throw new TypeError('doctor runs only within a program');
    const { findings, cluster } = await examine();
    const now = clock.now();
    const usesRootCa = [rootCaPublisher, serviceAccountToken].some(isSelected);
    const own = await runChecks(
      {
        'metrics APIs': () =>
          cluster && isSelected(horizontalPodAutoscaler) ? checkMetricsApis(cluster) : [],
        'signing CA': () =>
          isSelected(csrSigner) ? checkSigningCas(flagsOf(authorityFlags), now) : [],
        'service account key': () =>
          isSelected(serviceAccountToken)
            ? checkAccountKey(flagsOf(serviceAccountToken.flags ?? {}), cluster?.reader)
            : [],
        'root CA': () =>
          usesRootCa ? checkRootCa(flagsOf(rootCaFlags)['root-ca-file'], cluster, now) : [],
        'pod ranges': () =>
          isSelected(nodeIpam) ? checkPodRanges(flagsOf(ipamFlags), cluster?.reader) : [],
      },
      signal,
    );
    // A bad file fails its own check and the setup of each controller that reads it.
    const byMessage = new Map([...findings, ...own].map((finding) => [finding.message, finding]));
    return reportFindings([...byMessage.values()], flags.output, print);
  },
});
