import {
  type Context,
  isDeleting,
  keyOf,
  type KubeObject,
  ReconcileError,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { PersistentVolumeClaim, type StatefulSet } from '@outtree/controller-framework/kinds';
import { failCreating } from '../../../create-failure.js';
import { claimName, claimVolumeNames, podName } from './identity.js';
import { retentionOf, retentionOwners, type Slot } from './retention.js';

type Claim = Whole<PersistentVolumeClaim>;

/** The PersistentVolumeClaims of StatefulSets. It never deletes one: their owners decide that. */
export class Claims {
  constructor(
    readonly store: Store<Claim>,
    private readonly heedsRetention: boolean,
  ) {}

  /** Whether a claim is about to go with an earlier pod. */
  areDoomed(slot: Slot): boolean {
    return this.#governed(slot).some((claim) => retentionOf(slot, claim).doomed);
  }

  needOwners(slot: Slot): boolean {
    return this.#governed(slot).some((claim) => retentionOf(slot, claim).owners);
  }

  areMissing(slot: Slot): boolean {
    return this.#existing(slot).length < claimVolumeNames(slot.set).length;
  }

  /** Gives the existing claims the owners that the retention policy asks for. */
  async setOwners(slot: Slot, { client, events }: Context): Promise<void> {
    for (const claim of this.#governed(slot)) {
      const { owners, conflict } = retentionOf(slot, claim);
      if (conflict) {
        const message = `Claim ${claim.metadata.name} has another controller, so the retention policy does not apply to it`;
        events.warning(slot.set, 'ConflictingController', message);
      }
      if (!owners) continue;
      const metadata = { ...claim.metadata, ownerReferences: owners };
      await client
        .because('RetentionPolicy', slot.set)
        .update(PersistentVolumeClaim, { ...claim, metadata });
    }
  }

  async createMissing(slot: Slot, { client, events }: Context): Promise<void> {
    const { set, ordinal } = slot;
    const { namespace } = set.metadata;
    const pod = podName(set, ordinal);
    for (const template of set.spec.volumeClaimTemplates ?? []) {
      const name = claimName(set, template.metadata?.name ?? '', ordinal);
      const existing = this.store.get({ namespace, name });
      if (existing && isDeleting(existing) && !slot.pod)
        throw new ReconcileError('FailedCreate', `Pod ${pod} waits until claim ${name} is deleted`);
      if (existing) continue;
      const { annotations, finalizers } = template.metadata ?? {};
      const labels = { ...template.metadata?.labels, ...set.spec.selector.matchLabels };
      const ownerReferences = this.heedsRetention ? retentionOwners(slot) : [];
      const metadata = { namespace, name, labels, annotations, finalizers, ownerReferences };
      await client
        .because('ClaimMissing', set)
        .create(PersistentVolumeClaim, { metadata, spec: template.spec })
        .catch((cause: unknown) => failCreating(`claim ${name}`, cause));
      events.normal(set, 'SuccessfulCreate', `Created claim ${name} for pod ${pod}`);
    }
  }

  /** The claims that the retention policy applies to. */
  #governed(slot: Slot): Claim[] {
    return this.heedsRetention ? this.#existing(slot) : [];
  }

  #existing({ set, ordinal }: Slot): Claim[] {
    const { namespace } = set.metadata;
    return claimVolumeNames(set).flatMap(
      (volume) => this.store.get({ namespace, name: claimName(set, volume, ordinal) }) ?? [],
    );
  }
}

/** For `sets.index`: the keys of a set's claims, without their ordinals. */
export function byClaimPrefix(set: StatefulSet): string[] {
  const { namespace } = set.metadata;
  return claimVolumeNames(set).map((volume) =>
    withoutOrdinal(keyOf({ namespace, name: claimName(set, volume, 0) })),
  );
}

export function claimPrefixOf(claim: KubeObject): string {
  return withoutOrdinal(keyOf(claim));
}

function withoutOrdinal(key: string): string {
  return key.replace(/-\d+$/, '');
}
