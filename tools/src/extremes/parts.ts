import type { Body } from './shape.js';

export const MAX_INT32 = 2 ** 31 - 1;
export const MAX_INT64 = 2n ** 63n - 1n;
export const QUANTITIES = ['1n', '8Ei', String(MAX_INT64), '9'.repeat(400), '1e400', '1e20000'];
/** The API server turns the last two into the years 10000 and -1. */
export const DATES = [
  '0001-01-01T00:00:01Z',
  '9999-12-31T23:59:59Z',
  '9999-12-31T23:59:59-23:00',
  '0000-01-01T00:00:00+23:00',
];

/** Admission refuses a pod of this class, so that a workload may ask for billions. */
export const MISSING_CLASS = 'no-such-class';
export const LABELS = { app: 'extreme' };
export const CONTAINER = { name: 'main', image: 'none' };
export const CLAIM_SPEC = {
  accessModes: ['ReadWriteOnce'],
  resources: { requests: { storage: '1Gi' } },
};

/** `item` gets a short name of its own, and its position. */
export function times<T>(count: number, item: (name: string, position: number) => T): T[] {
  return Array.from({ length: count }, (_, position) =>
    item(`n${position.toString(36)}`, position),
  );
}

export function names(count: number): string[] {
  return times(count, (name) => name);
}

export function entries(count: number, value: unknown = '', prefix = ''): Record<string, unknown> {
  return Object.fromEntries(times(count, (name) => [prefix + name, value]));
}

export function nested(depth: number, key: string): unknown {
  return JSON.parse(`${`{"${key}":`.repeat(depth)}{}${'}'.repeat(depth)}`);
}

export function ipAt(position: number): string {
  return `10.${100 + (position >> 16)}.${(position >> 8) & 255}.${position & 255}`;
}

export function pod(spec: object = {}, status?: object): Body {
  return { metadata: { labels: LABELS }, spec: { containers: [CONTAINER], ...spec }, status };
}

export function running(position: number): object {
  return {
    phase: 'Running',
    podIPs: [{ ip: ipAt(position) }],
    conditions: [{ type: 'Ready', status: 'True' }],
  };
}

/** Its pods are refused. */
export function template(spec: object = {}, metadata: object = {}): object {
  return {
    metadata: { labels: LABELS, ...metadata },
    spec: { containers: [CONTAINER], priorityClassName: MISSING_CLASS, ...spec },
  };
}

export function workload(spec: object = {}, metadata: object = {}): Body {
  return { metadata, spec: { selector: { matchLabels: LABELS }, template: template(), ...spec } };
}

export function jobSpec(spec: object = {}, podSpec: object = {}): object {
  return { template: template({ restartPolicy: 'Never', ...podSpec }), ...spec };
}

export function volumeSpec(spec: object = {}): object {
  return {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '1Gi' },
    hostPath: { path: '/none' },
    ...spec,
  };
}
