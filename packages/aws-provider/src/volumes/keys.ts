import { DescribeKeyCommand } from '@aws-sdk/client-kms';
import { type Call, CloudError, InvalidRequestError } from '@outtree/cloud-provider-api';
import { hasCode, isDenied } from '../clients/errors.js';
import type { Cloud } from '../cloud.js';

/** EC2 accepts a volume whose key it cannot use, and removes it later without a word. */
export async function checkKey(cloud: Cloud, KeyId: string, call: Call): Promise<void> {
  const name = `KMS key ${JSON.stringify(KeyId)}`;
  const reply = await cloud.clients.kms
    .send(new DescribeKeyCommand({ KeyId }), call.signal)
    .catch((cause: unknown) => {
      if (hasCode(cause, 'NotFoundException', 'InvalidArnException', 'ValidationException')) {
        const message = `${name} does not exist in ${cloud.region}; correct the kmsKeyId parameter`;
        throw new InvalidRequestError(message, { cause });
      }
      // Each key has its own policy, which may allow its use and yet not this.
      if (!isDenied(cause)) throw cause;
      const message = `${name} could not be checked; allow kms:DescribeKey on it`;
      call.warn({ reason: 'KeyNotChecked', message });
    });
  if (!reply) return;

  const { KeyState = 'unknown', KeySpec = 'SYMMETRIC_DEFAULT' } = reply.KeyMetadata ?? {};
  if (KeySpec !== 'SYMMETRIC_DEFAULT') {
    throw new InvalidRequestError(`${name} is ${KeySpec}; EBS needs a symmetric encryption key`);
  }
  // A multi-Region key stays usable while its primary Region changes.
  if (KeyState !== 'Enabled' && KeyState !== 'Updating') {
    throw new CloudError(`${name} is in the state ${KeyState}; enable it, or name another key`);
  }
}
