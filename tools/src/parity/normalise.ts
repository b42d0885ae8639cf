import { createHash } from 'node:crypto';
import {
  compareText,
  controllerOf,
  isRecord,
  type KubeObject,
  labelOf,
} from '@outtree/controller-framework';
import { stringifyLikeGo } from '@outtree/controller-framework/component';
import { Identities, subjectOf } from './identities.js';
import type { Json } from './suite.js';
import { isOfThisRun, TIME, Timeline } from './times.js';

const PATTERNS: readonly (readonly [RegExp, string])[] = [
  [/-[\da-f]+(?=\.elb\.)/g, '-*'],
  [/kube-api-access-\w{5}/g, 'kube-api-access-*'],
];
/** Counters of writes, values that the API server picks, and wording, which is our own. */
const DROPPED = new Set([
  'resourceVersion',
  'generation',
  'message',
  'clusterIP',
  'clusterIPs',
  'nodePort',
  'healthCheckNodePort',
]);
const SETS = ['finalizers', 'ownerReferences', 'taints', 'volumesAttached'];
/** The lists whose order means nothing. A Job's conditions tell its story in order. */
const UNORDERED: Readonly<Record<string, readonly string[]>> = {
  Endpoints: [...SETS, 'subsets', 'addresses', 'notReadyAddresses', 'ports'],
  EndpointSlice: [...SETS, 'endpoints', 'ports'],
  Job: SETS,
};
const USUALLY_UNORDERED = [...SETS, 'conditions'];

/** Where a value stands. */
interface Place {
  readonly object?: KubeObject;
  readonly key?: string;
  readonly subject?: string;
}

/** Replaces what differs between two runs of one manager: names, hashes, UIDs, times, addresses. */
export class Normaliser {
  readonly #aliases = new Map<string, string>();
  readonly #timeline = new Timeline();
  #identities = new Identities([]);
  #now = 0;

  /** Takes in the objects that exist, and a moment after they were read. */
  learn(objects: readonly (KubeObject & Json)[], now: number): void {
    this.#identities = new Identities(objects);
    this.#now = now;
    for (const object of objects) this.#learnNames(object);
  }

  /** Later times are compared with those of the objects that were last normalised. */
  checkpoint(): void {
    this.#timeline.checkpoint();
  }

  /** Names are remembered, because an event or a status can outlive the object that it names. */
  #learnNames(object: KubeObject & Json): void {
    const { name, generateName } = object.metadata;
    if (generateName) this.#aliases.set(name, `${generateName}*`);
    const revision = object.kind === 'ControllerRevision' ? object.data : undefined;
    const template =
      object.kind === 'ReplicaSet' && isRecord(object.spec) ? object.spec.template : revision;
    const hash = ['pod-template-hash', 'controller.kubernetes.io/hash', 'controller-revision-hash']
      .map((key) => labelOf(object, key))
      .find(Boolean);
    if (!template || !hash) return;
    const digest = createHash('sha256')
      .update(stringifyLikeGo(template).replaceAll(hash, ''))
      .digest('hex');
    this.#aliases.set(hash, `<template ${digest.slice(0, 6)}>`);
  }

  alias(text: string, replacement: string): void {
    this.#aliases.set(text, replacement);
  }

  text(original: string, subject?: string): string {
    const replace = (text: string): string => this.#aliases.get(text) ?? text;
    const named = original.replace(/[a-z\d][a-z\d.-]*/g, replace).replace(/[a-z\d]+/g, replace);
    return PATTERNS.reduce(
      (text, [pattern, placeholder]) => text.replace(pattern, placeholder),
      this.#identities
        .replace(named, subject, (name) => this.text(name))
        .replace(TIME, (time) => (isOfThisRun(time, this.#now) ? '<time>' : time)),
    );
  }

  object(object: KubeObject & Json): KubeObject & Json {
    const timeless = this.#timeline.relate(object, this.#now);
    const normal = this.value(timeless, { object }) as KubeObject & Json;
    // Only a DaemonSet's pods are placed by their controller.
    if (
      object.kind === 'Pod' &&
      controllerOf(object)?.kind !== 'DaemonSet' &&
      isRecord(normal.spec) &&
      normal.spec.nodeName
    ) {
      Object.assign(normal.spec, { nodeName: '<node>' });
    }
    return normal;
  }

  value(value: unknown, place: Place = {}): unknown {
    const { object, key = '' } = place;
    if (key === 'observedGeneration')
      return value === object?.metadata.generation ? '<current>' : '<behind>';
    if (typeof value === 'string') return this.text(value, place.subject);
    if (Array.isArray(value)) {
      const items = markRepeats(value).map((item) => this.value(item, { ...place, key: '' }));
      const unordered = UNORDERED[object?.kind ?? ''] ?? USUALLY_UNORDERED;
      return unordered.includes(key) ? sorted(items) : items;
    }
    if (!isRecord(value)) return value;
    const subject = subjectOf(value) ?? place.subject;
    const members = Object.entries(value).filter(
      ([name, member]) => !DROPPED.has(name) && member !== null && member !== undefined,
    );
    return Object.fromEntries(
      members.map(([name, member]) => [
        this.text(name),
        this.value(member, { object, key: name, subject }),
      ]),
    );
  }
}

/** Two endpoints for one pod would otherwise look like one each for two siblings. */
function markRepeats(items: readonly unknown[]): unknown[] {
  const subjects = items.map(subjectOf);
  return items.map((item, position) => {
    const subject = subjects[position];
    return subject !== undefined && subjects.indexOf(subject) !== subjects.lastIndexOf(subject)
      ? { ...(item as Json), '<repeated>': true }
      : item;
  });
}

export function sorted<T>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => compareText(stringifyLikeGo(a), stringifyLikeGo(b)));
}
