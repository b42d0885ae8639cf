import { ACCOUNT_HEADER, type AwsReply, type Layer } from './protocol.js';

/** Moto takes milliseconds over each list, and most are asked for again before anything changes. */
export class ReadCache {
  readonly #replies = { ec2: new Map<string, AwsReply>(), elb: new Map<string, AwsReply>() };
  /** Counts the changes, so that a reply which one has overtaken is not kept. */
  #version = 0;

  /** Goes last, so that it sees only what reaches moto. */
  readonly layer: Layer = async (request, next) => {
    const { service, action, params, headers, mutating } = request;
    if (service !== 'ec2' && service !== 'elb') return next(request);
    // Of ELB's actions, only these two make or remove anything in moto's EC2.
    const sparesEc2 = service === 'elb' && !/^(Create|Delete)LoadBalancer$/.test(action);
    if (mutating) return next(request).finally(() => this.clear(sparesEc2 ? 'elb' : undefined));

    // Moto picks the account and the region by these.
    const scope = /Credential=([^,]*)/.exec(headers.authorization ?? '')?.[1];
    const key = JSON.stringify([scope, headers[ACCOUNT_HEADER], params]);
    const version = this.#version;
    const reply = this.#replies[service].get(key) ?? (await next(request));
    if (version === this.#version && reply.status === 200) this.#replies[service].set(key, reply);
    return reply;
  };

  clear(only?: 'elb'): void {
    this.#version++;
    this.#replies.elb.clear();
    if (!only) this.#replies.ec2.clear();
  }
}
