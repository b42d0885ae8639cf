import {
  type Context,
  type Controller,
  defineController,
  flag,
  reconcile,
  ReconcileError,
  skip,
  type Whole,
} from '@outtree/controller-framework';
import { CertificateSigningRequest } from '@outtree/controller-framework/kinds';
import { toBase64 } from '../base64.js';
import { authorityFlags, type ConfiguredSigner, configuredSigners } from './authority.js';
import { examine } from './examine.js';
import { validityOf } from './policy.js';
import { loadX509 } from './load-x509.js';
import { withVerdict } from './request.js';
import { awaitsCertificate } from './stages.js';

export const csrSigner: Controller = defineController({
  name: 'certificatesigningrequest-signing-controller',
  aliases: ['csrsigning'],
  summary: 'Issues the certificates of approved requests to the four kubernetes.io signers.',
  serviceAccount: 'certificate-controller',
  flags: {
    ...authorityFlags,
    'cluster-signing-duration': flag.duration(
      '8760h0m0s',
      'The longest life of a certificate. A request may ask for a shorter one.',
    ),
  },
  setup({ cache, flags }) {
    const { 'cluster-signing-duration': longestMs, ...paths } = flags;
    const signers = configuredSigners(paths);
    if (signers.length === 0) return skip('no --cluster-signing flag names a CA');
    return reconcile(cache.of(CertificateSigningRequest))
      .named('certificate-csrsigning')
      .backoff({ initialMs: 200, maxMs: 60_000 })
      .with(async (request, context) => {
        const signer = signers.find(({ name }) => name === request.spec.signerName);
        if (signer && awaitsCertificate(request)) await sign(request, signer, longestMs, context);
      });
  },
});

async function sign(
  request: Whole<CertificateSigningRequest>,
  { name, rule, authority }: ConfiguredSigner,
  longestMs: number,
  { client, clock, log }: Context,
): Promise<void> {
  const { spec, status } = request;
  const requested = await examine(spec, rule);
  const now = clock.now();
  if ('problem' in requested) {
    const message = `${name} cannot sign this request: ${requested.problem}`;
    const verdict = { type: 'Failed', reason: 'SignerValidationFailure', message };
    await client
      .because('RequestInvalid')
      .update(CertificateSigningRequest, withVerdict(request, verdict, now), 'status');
    return;
  }
  const ca = authority.reload(log);
  const caExpiresAt = Date.parse(ca.certificate.validTo);
  if (caExpiresAt <= now)
    throw new ReconcileError('SignerExpired', `The CA of ${name} has expired; replace its files`);
  const validity = validityOf(spec.expirationSeconds, { longestMs, caExpiresAt }, now);
  const { issueCertificate } = await loadX509();
  // Signing is a change of its own, so that no plan makes or prints a certificate that works.
  const pem = await client
    .because('RequestApproved', request)
    .change({ action: 'create', resource: 'Certificate', name: request.metadata.name }, () =>
      issueCertificate(ca, requested, spec.usages ?? [], validity),
    );
  if (pem === undefined) return;
  await client.updateStatus(CertificateSigningRequest, request, {
    ...status,
    certificate: toBase64(pem),
  });
}
