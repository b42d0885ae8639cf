import type { Controller } from '@outtree/controller-framework';
import { bootstrapTokenCleaner } from './bootstrap/cleaner.js';
import { bootstrapSigner } from './bootstrap/signer.js';
import { csrApprover } from './certificates/approver.js';
import { csrCleaner } from './certificates/cleaner.js';
import { podCertificateRequestCleaner } from './certificates/pod-request-cleaner.js';
import { csrSigner } from './certificates/signer.js';
import { defaultServiceAccount } from './default-service-account.js';
import { roleAggregation } from './role-aggregation.js';
import { rootCaPublisher } from './root-ca-publisher.js';
import { legacyTokenCleaner } from './tokens/cleaner.js';
import { serviceAccountToken } from './tokens/controller.js';
import { trustBundlePublisher } from './trust-bundle-publisher.js';

export const identityControllers: readonly Controller[] = [
  bootstrapSigner,
  bootstrapTokenCleaner,
  csrApprover,
  csrCleaner,
  csrSigner,
  defaultServiceAccount,
  legacyTokenCleaner,
  podCertificateRequestCleaner,
  roleAggregation,
  rootCaPublisher,
  serviceAccountToken,
  trustBundlePublisher,
];
