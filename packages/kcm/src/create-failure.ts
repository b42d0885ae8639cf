import { isNamespaceGone, messageOf, ReconcileError } from '@outtree/controller-framework';

/** Throws the error that warns the owner, unless its namespace is being deleted anyway. */
export function failCreating(what: string, cause: unknown): never {
  if (isNamespaceGone(cause)) throw cause;
  throw new ReconcileError('FailedCreate', `Cannot create ${what}: ${messageOf(cause)}`, { cause });
}
