import { EC2 } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancing } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2 } from '@aws-sdk/client-elastic-load-balancing-v2';
import { KMS } from '@aws-sdk/client-kms';
import { STS } from '@aws-sdk/client-sts';

export const REGION = 'us-east-1';
export const ACCOUNT_ID = '123456789012';
export const SECRET_KEY = 'dummy';

/** Calls made with this key are neither recorded nor given faults. */
export const ADMIN_ACCESS_KEY = 'admin';

/** The key of the program under test. */
export const SUBJECT_ACCESS_KEY = 'subject';

/** Tells a test's own clients from our provider's. */
export const TEST_AGENT = 'outtree-test';

export interface AwsClients {
  readonly ec2: EC2;
  readonly elb: ElasticLoadBalancing;
  readonly elbv2: ElasticLoadBalancingV2;
  readonly kms: KMS;
  readonly sts: STS;
}

/** Clients that do not retry, so that a test sees every error. */
export function createClients(endpoint: string, accessKeyId: string): AwsClients {
  const credentials = { accessKeyId, secretAccessKey: SECRET_KEY };
  const config = {
    endpoint,
    region: REGION,
    credentials,
    maxAttempts: 1,
    customUserAgent: TEST_AGENT,
  };
  return {
    ec2: new EC2(config),
    elb: new ElasticLoadBalancing(config),
    elbv2: new ElasticLoadBalancingV2(config),
    kms: new KMS(config),
    sts: new STS(config),
  };
}

export function destroyClients({ ec2, elb, elbv2, kms, sts }: AwsClients): void {
  for (const client of [ec2, elb, elbv2, kms, sts]) client.destroy();
}
