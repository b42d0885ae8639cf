import { isRecord, type KubeObject } from '@outtree/controller-framework';
import type { Pod } from '@outtree/controller-framework/kinds';

const UID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const POD_ADDRESS = /\b10\.(12[89]|1[3-9]\d)\.\d+\.\d+$|fd00:10:244::[\da-f:]+$/g;

/**
 * Replaces UIDs and pods' addresses with the objects that have them now. Those of objects that are
 * gone are all alike, as only one side may have caught sight of such an object.
 */
export class Identities {
  readonly #holders = new Map<string, KubeObject>();

  constructor(objects: readonly KubeObject[]) {
    for (const object of objects) {
      this.#holders.set(object.metadata.uid, object);
      if (object.kind !== 'Pod') continue;
      for (const { ip } of (object as Pod).status.podIPs ?? []) this.#holders.set(ip, object);
    }
  }

  /**
   * Siblings with generated names share an alias, so the result also says whether the holder is
   * the `subject`, the object that the surrounding fields name.
   */
  replace(text: string, subject: string | undefined, alias: (name: string) => string): string {
    const describe = (what: string, identity: string): string => {
      const holder = this.#holders.get(identity);
      if (!holder) return `<${what}>`;
      const { name } = holder.metadata;
      return `<${name === subject ? 'own ' : ''}${what} of ${holder.kind} ${alias(name)}>`;
    };
    return text
      .replace(POD_ADDRESS, (address) => describe(address.includes(':') ? 'IPv6' : 'IPv4', address))
      .replace(UID, (uid) => describe('uid', uid));
  }
}

/** The name that an object, a reference or an endpoint gives. */
export function subjectOf(value: unknown): string | undefined {
  if (!isRecord(value)) return undefined;
  const named = value.targetRef ?? value.metadata ?? ('uid' in value ? value : undefined);
  return isRecord(named) && typeof named.name === 'string' ? named.name : undefined;
}

/** The kinds or resources of all that the value refers to by UID. */
export function referredTo(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(referredTo);
  if (!isRecord(value)) return [];
  const type = value.kind ?? value.resource;
  return 'uid' in value && typeof type === 'string' ? [type] : referredTo(Object.values(value));
}
