import { isRecord } from '../values/json.js';

export interface Status {
  readonly code?: number;
  readonly reason?: string;
  readonly message?: string;
  readonly details?: {
    readonly name?: string;
    readonly kind?: string;
    readonly causes?: readonly {
      readonly reason?: string;
      readonly message?: string;
      readonly field?: string;
    }[];
  };
}

/** The API server's refusal of a request. `code` is the HTTP status, and `status` the body. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly code: number,
    readonly status: Status,
  ) {
    super(status.message ?? `the API server answered ${code}`);
  }

  static fromResponse(code: number, body: string): ApiError {
    try {
      const status: unknown = JSON.parse(body);
      if (isRecord(status) && status.kind === 'Status') return new ApiError(code, status);
    } catch {
      // Proxies and unknown paths answer in plain text.
    }
    return new ApiError(code, {
      message: `the API server answered ${code}: ${body.trim().slice(0, 200)}`,
    });
  }
}

/** The request may or may not have reached the API server. */
export class TransportError extends Error {
  override readonly name = 'TransportError';
}

/** No connection to the API server could be made or kept. */
export class ConnectionError extends Error {}

/** The API server was away, as it is during a restore of etcd. One broken request is less. */
export function isOutage(error: unknown): boolean {
  // A proxy in between gives these for a server that it cannot reach.
  if (error instanceof ApiError)
    return error.status.code === undefined && [502, 503, 504].includes(error.code);
  const cause = error instanceof TransportError ? error.cause : undefined;
  return cause instanceof ConnectionError || (isRecord(cause) && cause.syscall === 'connect');
}

/** True only when a named object is absent, and not when its whole API is. */
export function isNotFound(error: unknown): boolean {
  return hasReason(error, 'NotFound') && Boolean(error.status.details?.name);
}

/** What was to be deleted does not exist, though a namesake may. */
export function isGone(error: unknown): boolean {
  return (
    isNotFound(error) ||
    (hasReason(error, 'Conflict') && /UID in (the )?precondition/.test(error.message))
  );
}

/** A create met an object of that name, which may be another's or one that is being deleted. */
export function isAlreadyExists(error: unknown): boolean {
  return hasReason(error, 'AlreadyExists');
}

/** The object has changed since it was read, or an apply met a field of another manager. */
export function isConflict(error: unknown): boolean {
  return hasReason(error, 'Conflict');
}

/** RBAC, a quota, an admission plugin or a namespace that is being deleted refused the request. */
export function isForbidden(error: unknown): boolean {
  return hasReason(error, 'Forbidden');
}

/** The object failed validation, so the same request will fail again. */
export function isInvalid(error: unknown): boolean {
  return hasReason(error, 'Invalid');
}

/** A create failed because its namespace is being deleted, or is gone. */
export function isNamespaceGone(error: unknown): boolean {
  return (
    hasCause(error, 'NamespaceTerminating') ||
    (hasReason(error, 'NotFound') && error.status.details?.kind === 'namespaces')
  );
}

/**
 * The API server gave this reason among the causes of its refusal, such as `FieldManagerConflict`.
 */
export function hasCause(error: unknown, cause: string): boolean {
  return (
    error instanceof ApiError &&
    Boolean(error.status.details?.causes?.some(({ reason }) => reason === cause))
  );
}

/** A write that failed this way may still have been stored. */
export function isOutcomeUnknown(error: unknown): boolean {
  return error instanceof TransportError || (error instanceof ApiError && error.code >= 500);
}

/** For `promise.catch`: turns the errors that one of the tests accepts into `undefined`. */
export function ignoring(...tests: ((error: unknown) => boolean)[]): (error: unknown) => undefined {
  return (error) => {
    if (!tests.some((test) => test(error))) throw error;
  };
}

function hasReason(error: unknown, reason: string): error is ApiError {
  return error instanceof ApiError && error.status.reason === reason;
}
