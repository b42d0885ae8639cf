import { MALFORMED_REPLY } from './replies.js';

const THROTTLED = /^(RequestLimitExceeded|Throttling(Exception)?|RequestThrottled|TooManyRequests)/;
const DENIED = /^(UnauthorizedOperation|AccessDenied(Exception)?)$/;
const CONNECTION = /^(TimeoutError|RequestTimeout|E[A-Z_]+)$/;

/** The fields that the SDK and Node put on errors. */
interface SdkError extends Error {
  readonly code?: string;
  readonly Code?: string;
  readonly Error?: { readonly Code?: string };
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
}

/** A failed AWS request. Its code is the one in AWS's API reference, not the SDK's class name. */
export class AwsError extends Error {
  override readonly name = 'AwsError';
  readonly code: string;
  readonly status?: number;
  readonly throttled: boolean;
  readonly transient: boolean;

  constructor(
    readonly operation: string,
    cause: SdkError,
  ) {
    const code = cause.Error?.Code ?? cause.Code ?? cause.code ?? cause.name;
    // EC2 appends a kilobyte that only an administrator can decode.
    const detail = cause.message.replace(/\s*Encoded authorization failure message:.*/s, '');
    // The SDK's error is not kept as the cause: it holds the request, and so the session token.
    super(`${operation} failed: ${code}: ${detail}`);
    this.code = code;
    this.status = cause.$metadata?.httpStatusCode;
    this.throttled = THROTTLED.test(code) || this.status === 429;
    this.transient =
      (this.status ?? 0) >= 500 ||
      CONNECTION.test(code) ||
      code === MALFORMED_REPLY ||
      cause.$metadata?.clockSkewCorrected === true;
  }
}

export function hasCode(error: unknown, ...codes: string[]): error is AwsError {
  return error instanceof AwsError && codes.includes(error.code);
}

export function isDenied(error: unknown): boolean {
  return error instanceof AwsError && DENIED.test(error.code);
}

/** AWS has read the request and will not have it, so that a different one may pass. */
export function isRefusal(error: unknown): error is AwsError {
  return error instanceof AwsError && !error.transient && !error.throttled && !isDenied(error);
}

/** A quota of listeners or target groups is full, so that no further one can be made. */
export function isOutOfRoom(error: unknown): boolean {
  return hasCode(error, 'TooManyListeners', 'TooManyTargetGroups');
}

/** For `catch`: turns the errors with these codes into `undefined`. */
export function ignoring(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasCode(error, ...codes)) throw error;
  };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
