import { randomInt } from 'node:crypto';
import type { Draft, Kind } from '../kinds/kind.js';
import { backoffDelay } from '../support/backoff.js';
import { contains } from '../values/compare.js';
import type { KubeObject } from '../values/object.js';
import { isAlreadyExists, isOutcomeUnknown } from './errors.js';
import { type ClientSettings, readBack } from './writer.js';
import type { Write } from './writes.js';

const SUFFIX_ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;
const MAX_PREFIX_LENGTH = 63 - SUFFIX_LENGTH;
const MAX_ATTEMPTS = 5;
const RETRY = { initialMs: 50, maxMs: 1000 };

/**
 * Creates an object at most once. The name is chosen here, even for `generateName`, so that a
 * request whose reply was lost can be repeated and at worst meets its own result.
 */
export async function createOnce(
  settings: ClientSettings,
  kind: Kind,
  draft: Draft<KubeObject>,
  propose: (write: Write) => Promise<unknown>,
): Promise<unknown> {
  const { name: fixedName, generateName, namespace } = draft.metadata;
  const chooseName = (): string => {
    if (fixedName) return fixedName;
    if (generateName) return generateName.slice(0, MAX_PREFIX_LENGTH) + randomSuffix();
    throw new TypeError(`a new ${kind.kind} needs a name or a generateName`);
  };

  let name = { namespace, name: chooseName() };
  let mayExist = false;
  for (let attempt = 1; ; attempt++) {
    const body = {
      ...draft,
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: { ...draft.metadata, ...name },
    };
    try {
      return await propose({
        method: 'POST',
        kind,
        name,
        body,
        ...(!fixedName && { generateName }),
      });
    } catch (error) {
      if (isAlreadyExists(error) && mayExist) {
        const stored = await readBack(settings, { kind, name });
        // The reply that was lost may itself have said that another has this name.
        if (stored && (!fixedName || contains(stored, body))) return stored;
      }
      if (attempt === MAX_ATTEMPTS) throw error;
      if (isOutcomeUnknown(error)) {
        mayExist = true;
        await settings.requester.connection.instruments.clock.sleep(
          backoffDelay(RETRY, attempt),
          settings.signal,
        );
      } else if (isAlreadyExists(error) && !fixedName && !mayExist) {
        name = { namespace, name: chooseName() };
      } else {
        throw error;
      }
    }
  }
}

function randomSuffix(): string {
  return Array.from(
    { length: SUFFIX_LENGTH },
    () => SUFFIX_ALPHABET[randomInt(SUFFIX_ALPHABET.length)],
  ).join('');
}
