import { isRecord, type KubeObject } from '@outtree/controller-framework';
import type { Json } from './suite.js';

export const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g;
const WHOLE_TIME = new RegExp(`^${TIME.source}$`);
const DAY_MS = 86_400_000;

/** By kind, the times that can never precede another. */
const ORDERS: Readonly<Record<string, readonly (readonly [earlier: string, later: string])[]>> = {
  Deployment: ['Available', 'Progressing'].map((type) => [
    `status.conditions.${type}.lastTransitionTime`,
    `status.conditions.${type}.lastUpdateTime`,
  ]),
  Job: [
    ['status.startTime', 'status.completionTime'],
    ['status.completionTime', 'status.conditions.Complete.lastTransitionTime'],
  ],
};

/**
 * The times that move only when a scenario makes them. Others, such as that of a Deployment's
 * `Available`, belong to conditions that may or may not flip and flip back on the way.
 */
const FOLLOWED = [
  /^Job status\.(startTime|completionTime|conditions\.\w+\.lastTransitionTime)$/,
  /^Deployment status\.conditions\.Progressing\.lastTransitionTime$/,
  /^HorizontalPodAutoscaler status\.(lastScaleTime|conditions\.AbleToScale\.lastTransitionTime)$/,
  /^(Node|ServiceCIDR|StorageVersion) status\.conditions\.\w+\.lastTransitionTime$/,
  /^Node spec\.taints\..+\.timeAdded$/,
  /^Pod status\.conditions\.DisruptionTarget\.lastTransitionTime$/,
];

/** Any other time was set by a scenario or follows from one, and is the same in every run. */
export function isOfThisRun(time: string, now: number): boolean {
  return Math.abs(Date.parse(time) - now) < DAY_MS;
}

/** Replaces the times of this run with how they relate, which is all that two runs share. */
export class Timeline {
  #atCheckpoint = new Map<string, string>();
  readonly #latest = new Map<string, string>();

  /** From now on, times have been kept or have moved since those that were last related. */
  checkpoint(): void {
    this.#atCheckpoint = new Map(this.#latest);
  }

  /** `now` is a moment after the object was read. */
  relate(object: KubeObject & Json, now: number): Json {
    const times = new Map<string, number>();
    replaceTimes(object, (time, path) => times.set(path, Date.parse(time)));
    return replaceTimes(object, (time, path, parent) => {
      if (!isOfThisRun(time, now)) return time;
      const notes = [
        ...relations(object, { path, parent, times }, now),
        this.#movement(object, path, time),
      ];
      return `<${['time', ...notes.filter(Boolean)].join(', ')}>`;
    });
  }

  #movement({ kind, metadata }: KubeObject, path: string, time: string): string | undefined {
    if (!FOLLOWED.some((pattern) => pattern.test(`${kind} ${path}`))) return undefined;
    const key = `${metadata.uid} ${path}`;
    this.#latest.set(key, time);
    const before = this.#atCheckpoint.get(key);
    return before && (before === time ? 'kept' : 'moved');
  }
}

function replaceTimes(
  object: Json,
  replace: (time: string, path: string, parent: Json) => unknown,
): Json {
  const visit = (value: unknown, path: string, parent: Json): unknown => {
    if (Array.isArray(value))
      return value.map((item, index) => visit(item, `${path}.${nameOf(item) ?? index}`, parent));
    if (!isRecord(value))
      return typeof value === 'string' && WHOLE_TIME.test(value)
        ? replace(value, path, parent)
        : value;
    return Object.fromEntries(
      Object.entries(value).map(([key, member]) => [
        key,
        visit(member, path ? `${path}.${key}` : key, value),
      ]),
    );
  };
  return visit(object, '', object) as Json;
}

/** A condition's type, or a taint's key and effect, since their positions differ between runs. */
function nameOf(item: unknown): string | undefined {
  if (!isRecord(item)) return undefined;
  const parts = [item.type, item.key, item.effect].filter((part) => typeof part === 'string');
  return parts.length > 0 ? parts.join(':') : undefined;
}

/** Times are in whole seconds, so two that are merely equal say nothing, unless one is a copy. */
function relations(
  { kind, metadata }: KubeObject,
  { path, parent, times }: { path: string; parent: Json; times: ReadonlyMap<string, number> },
  now: number,
): (string | false)[] {
  const timeAt = (other: string): number => times.get(other) ?? NaN;
  const [time, created] = [timeAt(path), timeAt('metadata.creationTimestamp')];
  if (path === 'metadata.deletionTimestamp') {
    const asked = time - 1000 * Number(metadata.deletionGracePeriodSeconds ?? 0);
    return [(asked < created || asked > now) && 'not a grace period after the request'];
  }
  const copiesCreation =
    parent.reason === 'NodeStatusNeverUpdated' && path.endsWith('.lastHeartbeatTime');
  return [
    time > now && 'in the future',
    // A kubelet stamps its Node's conditions before it registers it.
    path.startsWith('status.') && kind !== 'Node' && time < created && 'before the creation',
    copiesCreation && time === created && 'a copy of the creation',
    ...(ORDERS[kind] ?? []).map(
      ([earlier, later]) => later === path && time < timeAt(earlier) && `before ${earlier}`,
    ),
  ];
}
