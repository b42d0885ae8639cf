import type { Selection } from '../client/paths.js';
import { isEquivalent } from '../values/compare.js';
import { isRecord } from '../values/json.js';
import { getOrCreate, lookup } from '../values/maps.js';
import { isDeleting, type KubeObject, keyOf } from '../values/object.js';
import { matchesSelector } from '../values/selector.js';
import type { Mirror } from './mirror.js';
import { isAtLeast } from './versions.js';

export interface KnownWrite {
  readonly type: 'stored' | 'deleted';
  readonly object: KubeObject;
  /** For a create, a time before it was sent. */
  readonly createdAt?: number;
}

interface Waiter {
  readonly write: KnownWrite;
  readonly since: number;
  readonly wake: () => void;
}

/** Writes that one watch has yet to show. They never expire: only an event or a list ends one. */
export class AwaitedWrites {
  readonly #mirror: Mirror;
  readonly #selection: Selection;
  readonly #waiters = new Map<string, Waiter[]>();

  constructor(mirror: Mirror, selection: Selection) {
    this.#mirror = mirror;
    this.#selection = selection;
  }

  /** When the oldest write began to wait. */
  get oldest(): number {
    let since = Infinity;
    for (const [first] of this.#waiters.values()) since = Math.min(since, first?.since ?? Infinity);
    return since;
  }

  /** Resolves once the stores show the write, or is `undefined` if they already do. */
  until(write: KnownWrite, now: number): Promise<void> | undefined {
    if (this.#shows(write)) return undefined;
    return new Promise((wake) => {
      getOrCreate(this.#waiters, keyOf(write.object), () => []).push({ write, since: now, wake });
    });
  }

  onEvent(key: string): void {
    this.#wake(key, ({ write }) => this.#shows(write));
  }

  /** A list has all that was written before it began. If etcd was `restored`, versions say nothing. */
  onList(startedAt: number, restored: boolean): void {
    const isCurrent = ({ object }: KnownWrite): boolean =>
      restored || isAtLeast(this.#mirror.version, object.metadata.resourceVersion);
    for (const key of this.#waiters.keys()) {
      this.#wake(
        key,
        ({ write, since }) => (since < startedAt && isCurrent(write)) || this.#shows(write),
      );
    }
  }

  #wake(key: string, isOver: (waiter: Waiter) => boolean): void {
    const waiters = this.#waiters.get(key);
    if (!waiters) return;
    const remaining: Waiter[] = [];
    for (const waiter of waiters) {
      if (isOver(waiter)) waiter.wake();
      else remaining.push(waiter);
    }
    if (remaining.length > 0) this.#waiters.set(key, remaining);
    else this.#waiters.delete(key);
  }

  #shows({ type, object }: KnownWrite): boolean {
    const { filled, version } = this.#mirror;
    if (!filled) return true;
    const { uid, resourceVersion, finalizers } = object.metadata;
    const cached = filled.get(keyOf(object));
    if (type === 'deleted') return cached?.metadata.uid !== uid || isDeleting(cached);
    // Removing the last finalizer deletes the object, and the reply keeps the old version.
    if (cached?.metadata.resourceVersion === resourceVersion) {
      return isEquivalent(cached.metadata.finalizers, finalizers);
    }
    return isAtLeast(version, resourceVersion) || (!cached && !isSelected(this.#selection, object));
  }
}

function isSelected(
  { namespace, labelSelector = {}, fieldSelector = {} }: Selection,
  object: KubeObject,
): boolean {
  return (
    (namespace === undefined || namespace === object.metadata.namespace) &&
    matchesSelector(labelSelector, object.metadata.labels) &&
    Object.entries(fieldSelector).every(([path, value]) => fieldText(object, path) === value)
  );
}

function fieldText(object: KubeObject, path: string): string {
  const value = path
    .split('.')
    .reduce<unknown>(
      (parent, name) => (isRecord(parent) ? lookup(parent, name) : undefined),
      object,
    );
  return String((value as string | number | boolean | undefined) ?? '');
}
