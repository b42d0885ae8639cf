import type { Cache, Wanted } from '../../cache/cache.js';
import type { FlagSet } from '../../flags/flag.js';
import type { Kind } from '../../kinds/kind.js';
import { type Controller, type Descriptor, skip } from '../../manager/controller.js';
import type { FeatureGates } from '../../manager/gates.js';
import { UsageError } from '../../support/errors.js';

export interface Watched extends Pick<Wanted, 'namespace' | 'ifServed'> {
  readonly kind: Kind;
  readonly name?: string;
}

/** A controller that the flags select and that does not skip itself. */
export interface Participant {
  readonly descriptor: Omit<Descriptor<FlagSet, never>, 'setup'>;
  readonly gates: FeatureGates;
  readonly watched: readonly Watched[];
  /** What is wrong with its flags or their files. */
  readonly error?: UsageError;
}

/** The same controller, whose setup tells what it asked for, and fails no other's. */
export function onTrial<Shared>(
  descriptor: Controller<Shared>,
  onSetUp: (participant: Participant) => void,
): Controller<Shared> {
  if (descriptor.cloudOnly) return descriptor;
  return {
    ...descriptor,
    async setup(setup, shared) {
      const watched: Watched[] = [];
      const participant = { descriptor, gates: setup.gates, watched };
      try {
        const cache = recording(setup.cache, watched);
        const result = await descriptor.setup({ ...setup, cache }, shared);
        if (!('skipped' in result)) onSetUp(participant);
        return result;
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        onSetUp({ ...participant, error });
        return skip(error.message);
      }
    },
  };
}

function recording(cache: Cache, watched: Watched[]): Cache {
  const noting =
    (open: (kind: Kind, wanted?: Wanted) => unknown) =>
    (kind: Kind, wanted?: Wanted): never => {
      const { namespace, ifServed, fieldSelector } = wanted ?? {};
      watched.push({ kind, namespace, ifServed, name: fieldSelector?.['metadata.name'] });
      // The overloads of `Cache` give the store its type.
      return open(kind, wanted) as never;
    };
  return {
    of: noting((kind, wanted) => cache.of(kind, wanted)),
    metadataOf: noting((kind, wanted) => cache.metadataOf(kind, wanted)),
    openMetadata: (kind) => cache.openMetadata(kind),
  };
}
