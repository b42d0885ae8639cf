import { createHash } from 'node:crypto';
import { ACCOUNT_ID } from './clients.js';
import { AwsError } from './protocol.js';

/** A certificate that exists. Its path is a digest of its name, so a mistyped ARN is of none. */
export function certificateArn(name = 'test'): string {
  const path = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `arn:aws:iam::${ACCOUNT_ID}:server-certificate/${path}/${name}`;
}

export function requireCertificate(arn: string): void {
  if (arn === certificateArn(arn.split('/').slice(2).join('/'))) return;
  throw new AwsError('CertificateNotFound', `Certificate '${arn}' not found`);
}
