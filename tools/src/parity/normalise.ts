import { createHash } from 'node:crypto';
import {
  compareText,
  controllerOf,
  isRecord,
  type KubeObject,
  labelOf,
  stringifyLikeGo,
} from '@outtree/controller-framework';
import type { Json } from './suite.js';

const PATTERNS: readonly (readonly [RegExp, string])[] = [
  [/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, '<uid>'],
  [/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)/g, '<time>'],
  [/-[\da-f]+(?=\.elb\.)/g, '-*'],
  [/kube-api-access-\w{5}/g, 'kube-api-access-*'],
  [/\b10\.(12[89]|1[3-9]\d)\.\d+\.\d+$|fd00:10:244::[\da-f:]+$/g, '<pod-ip>'],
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
const UNORDERED = new Set([
  'conditions',
  'finalizers',
  'endpoints',
  'subsets',
  'addresses',
  'notReadyAddresses',
  'ports',
  'taints',
  'ownerReferences',
  'volumesAttached',
]);

/** Replaces what differs between two runs of one manager: names, hashes, UIDs, times, addresses. */
export class Normaliser {
  readonly #aliases = new Map<string, string>();

  /** Names are remembered, because an event or a status can outlive the object that it names. */
  learn(object: KubeObject & Json): void {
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

  text(original: string): string {
    const replace = (text: string): string => this.#aliases.get(text) ?? text;
    const named = original.replace(/[a-z\d][a-z\d.-]*/g, replace).replace(/[a-z\d]+/g, replace);
    return PATTERNS.reduce(
      (text, [pattern, placeholder]) => text.replace(pattern, placeholder),
      named,
    );
  }

  object(object: KubeObject & Json): KubeObject & Json {
    const normal = this.value(object, object.metadata.generation) as KubeObject & Json;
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

  value(value: unknown, generation?: number, key = ''): unknown {
    if (key === 'observedGeneration') return value === generation ? '<current>' : '<behind>';
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) {
      const items = value.map((item) => this.value(item, generation));
      return UNORDERED.has(key) ? sorted(items) : items;
    }
    if (!isRecord(value)) return value;
    const members = Object.entries(value).filter(
      ([name, member]) => !DROPPED.has(name) && member !== null && member !== undefined,
    );
    return Object.fromEntries(
      members.map(([name, member]) => [this.text(name), this.value(member, generation, name)]),
    );
  }
}

export function sorted<T>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => compareText(stringifyLikeGo(a), stringifyLikeGo(b)));
}
