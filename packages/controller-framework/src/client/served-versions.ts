import { type Kind, resourceName } from '../kinds/kind.js';
import { ApiError, isNotFound } from './errors.js';

/** The whole API or resource is missing, as opposed to one object. */
export function isUnserved(error: unknown): boolean {
  return error instanceof ApiError && error.code === 404 && !isNotFound(error);
}

/** Which version an API server has of each kind that lists several. */
export class ServedVersions {
  readonly #chosen = new Map<string, string>();

  /** The kind in the version that was last found, or else as it was declared. */
  of<K extends Kind>(kind: K): K {
    const apiVersion = kind.apiVersions && this.#chosen.get(resourceName(kind));
    return apiVersion ? { ...kind, apiVersion } : kind;
  }

  /** Runs `read` with each version of the kind until one is served, and keeps to that one. */
  async find<T>(kind: Kind, read: (version: Kind) => Promise<T>): Promise<T> {
    let refusal: unknown;
    for (const apiVersion of kind.apiVersions ?? [kind.apiVersion]) {
      try {
        const result = await read({ ...kind, apiVersion });
        if (kind.apiVersions) this.#chosen.set(resourceName(kind), apiVersion);
        return result;
      } catch (error) {
        if (!isUnserved(error)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  }
}
