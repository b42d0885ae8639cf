import type { EnsuredLoadBalancer } from './capabilities/load-balancers.js';
import { isOfKind, markKinds } from './error-kinds.js';

/** The base of every error that this interface gives a meaning. Any other error is retried. */
export class CloudError extends Error {
  override readonly name: string = 'CloudError';
  /** From an `ensure` that went on past this failure: what the host should report all the same. */
  partial?: Partial<EnsuredLoadBalancer>;

  /** Makes `instanceof` hold for the errors of any other copy or version of this package. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return isOfKind(value, this);
  }
}

/** The provider cannot start with this configuration. The message is one line, with the remedy. */
export class CloudConfigError extends CloudError {
  override readonly name = 'CloudConfigError';
}

export class InstanceNotFoundError extends CloudError {
  override readonly name = 'InstanceNotFoundError';
}

export class VolumeNotFoundError extends CloudError {
  override readonly name = 'VolumeNotFoundError';
}

/** The object asks for something invalid or unsupported, and must be edited. */
export class InvalidRequestError extends CloudError {
  override readonly name = 'InvalidRequestError';
}

/** The host has not made a change to a load balancer, and has reported that. Others may go on. */
export class ChangeHeldError extends CloudError {
  override readonly name = 'ChangeHeldError';
}

/** The cloud is not ready. The call is repeated after this delay, in place of the back-off. */
export class RetryLaterError extends CloudError {
  override readonly name = 'RetryLaterError';

  constructor(
    message: string,
    readonly delayMs: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

markKinds({
  CloudError,
  CloudConfigError,
  InstanceNotFoundError,
  VolumeNotFoundError,
  InvalidRequestError,
  ChangeHeldError,
  RetryLaterError,
});
