import type { Agent } from 'node:http';
import { EC2Client } from '@aws-sdk/client-ec2';
import { ElasticLoadBalancingClient } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import { KMSClient } from '@aws-sdk/client-kms';
import { STSClient } from '@aws-sdk/client-sts';
import type { Environment } from '../clock.js';
import type { CloudConfig } from '../config/cloud-config.js';
import { type AwsService, overrideFor } from '../config/overrides.js';
import { Api, type Credentials, type SdkClient } from './api.js';
import { assumedRole } from './assumed-role.js';
import { type RecordRequest, requestMetrics } from './metrics.js';
import { agentFor } from './proxy.js';
import { trustOf } from './trust.js';

interface ClientSettings {
  readonly region: string;
  readonly endpoint?: string;
  readonly signingName?: string;
  readonly credentials?: Credentials;
  readonly maxAttempts: number;
  readonly requestHandler: {
    requestTimeout: number;
    throwOnRequestTimeout: boolean;
    httpsAgent: Agent;
  };
}

const REQUEST_TIMEOUT_MS = 30_000;

/** The AWS services of one region, with the config's endpoints and role. */
export class Clients {
  readonly ec2: Api;
  readonly elb: Api;
  readonly elbv2: Api;
  readonly kms: Api;
  readonly #all: Api[] = [];
  readonly #closed = new AbortController();
  /** The SDK also hands it to the clients that fetch credentials, so it must suit any host. */
  readonly #agent = agentFor(process.env, trustOf(process.env));
  readonly #record: RecordRequest;
  readonly #credentials?: Credentials;
  #accessKey?: string;
  #keyChanges = 0;

  constructor(
    private readonly region: string,
    private readonly config: CloudConfig,
    private readonly environment: Environment,
  ) {
    this.#record = requestMetrics(environment.metrics);
    const { roleArn, sourceArn } = config;
    if (roleArn) {
      // Connected before there is a role, so it alone uses the process's own credentials.
      const sts = this.connect('sts', STSClient);
      this.#credentials = assumedRole(
        sts,
        { roleArn, sourceArn },
        environment,
        this.#closed.signal,
      );
    }
    this.ec2 = this.connect('ec2', EC2Client);
    // Each client would otherwise keep its own, and one could outlast a change of account.
    this.#credentials = this.ec2.credentials;
    this.elb = this.connect('elb', ElasticLoadBalancingClient);
    this.elbv2 = this.connect('elbv2', ElasticLoadBalancingV2Client);
    this.kms = this.connect('kms', KMSClient);
  }

  /** Grows when a request is signed with another key than the one before it. */
  get keyChanges(): number {
    return this.#keyChanges;
  }

  connect(service: AwsService, Client: new (settings: ClientSettings) => SdkClient): Api {
    const override = overrideFor(this.config.overrides, service, this.region);
    const client = new Client({
      region: override?.signingRegion ?? this.region,
      endpoint: override?.url,
      signingName: override?.signingName,
      credentials: this.#credentials,
      maxAttempts: 1,
      requestHandler: {
        requestTimeout: REQUEST_TIMEOUT_MS,
        throwOnRequestTimeout: true,
        httpsAgent: this.#agent,
      },
    });
    const api = new Api(client, this.environment.clock, this.#record, (accessKey) => {
      if (service === 'sts') return;
      if ((this.#accessKey ?? accessKey) !== accessKey) this.#keyChanges++;
      this.#accessKey = accessKey;
    });
    this.#all.push(api);
    return api;
  }

  close(): void {
    this.#closed.abort();
    for (const api of this.#all) api.close();
  }
}
