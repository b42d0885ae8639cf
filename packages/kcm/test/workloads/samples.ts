import { timestamp } from '@outtree/controller-framework';
import type { PodView } from '../../src/views/pods.js';

export const NOW = Date.parse('2026-01-01T12:00:00Z');

export function ago(seconds: number): string {
  return timestamp(NOW - seconds * 1000);
}

export interface PodTraits {
  readonly age?: number;
  readonly node?: string;
  readonly phase?: string;
  readonly ready?: boolean;
  readonly deleting?: boolean;
  readonly revision?: string;
  readonly restarts?: number;
  readonly annotations?: Record<string, string>;
}

/** A pod that has been running and ready since its creation, unless told otherwise. */
export function samplePod(name: string, traits: PodTraits = {}): PodView {
  const { age = 100, node = 'node', phase = 'Running', ready = phase === 'Running' } = traits;
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name,
      namespace: 'default',
      uid: name,
      resourceVersion: '1',
      creationTimestamp: ago(age),
      deletionTimestamp: traits.deleting ? ago(0) : undefined,
      labels: { 'controller-revision-hash': traits.revision ?? 'new' },
      annotations: traits.annotations,
    },
    spec: { nodeName: node, containers: [] },
    status: {
      phase,
      conditions: [
        { type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: ago(age) },
      ],
      containerStatuses: [{ name: 'main', restartCount: traits.restarts ?? 0 }],
    },
  };
}

export function namesOf(objects: readonly { metadata: { name: string } }[] = []): string[] {
  return objects.map(({ metadata }) => metadata.name);
}
