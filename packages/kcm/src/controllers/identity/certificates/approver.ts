import {
  type Client,
  type Controller,
  defineController,
  reconcile,
  requeueAfter,
} from '@outtree/controller-framework';
import {
  CertificateSigningRequest,
  SubjectAccessReview,
} from '@outtree/controller-framework/kinds';
import { examine } from './examine.js';
import { nodeClientRule } from './policy.js';
import { withVerdict } from './request.js';
import { awaitsApproval, entitlingRights } from './stages.js';

const RECHECK = { minMs: 500, maxMs: 1_000_000 };

export const csrApprover: Controller = defineController({
  name: 'certificatesigningrequest-approving-controller',
  aliases: ['csrapproving'],
  summary: "Approves a kubelet's request for a client certificate, if RBAC entitles it to one.",
  serviceAccount: 'certificate-controller',
  setup: ({ cache }) =>
    reconcile(cache.of(CertificateSigningRequest))
      .named('certificate')
      .with(async (request, { client, clock }) => {
        if (!awaitsApproval(request)) return undefined;
        const requested = await examine(request.spec, nodeClientRule);
        if ('problem' in requested) return undefined;
        for (const right of entitlingRights(request, requested.subject)) {
          if (!(await requesterHas(right, request, client))) continue;
          const message = `The requester may create certificatesigningrequests/${right}`;
          const verdict = { type: 'Approved', reason: 'AutoApproved', message };
          const approved = withVerdict(request, verdict, clock.now());
          await client
            .because('AutoApproved')
            .update(CertificateSigningRequest, approved, 'approval');
          return undefined;
        }
        // The right may be granted later. Waiting as long as it has waited doubles each pause.
        const ageMs = clock.now() - Date.parse(request.metadata.creationTimestamp);
        return requeueAfter(Math.min(Math.max(ageMs, RECHECK.minMs), RECHECK.maxMs));
      }),
});

async function requesterHas(
  subresource: string,
  { spec: { username: user, uid, groups, extra } }: CertificateSigningRequest,
  client: Client,
): Promise<boolean> {
  const { group, plural: resource } = CertificateSigningRequest;
  const resourceAttributes = { verb: 'create', group, version: '*', resource, subresource };
  const { status } = await client.review(SubjectAccessReview, {
    spec: { user, uid, groups, extra, resourceAttributes },
  });
  return status.allowed;
}
