import { expect, it } from 'vitest';
import { objectOf } from '../../test/sample-objects.js';
import { Deployment } from '../kinds/workloads.js';
import type { Write } from '../client/writes.js';
import { estimate } from './estimate.js';

const stored = { ...objectOf(Deployment, 'a'), spec: { replicas: 1, paused: true } };
const subject = { resource: 'Deployment', name: 'ns/a' };
const plan = (method: Write['method'], body?: object, subresource?: string, exists = true) =>
  estimate(
    { kind: Deployment, name: stored.metadata, method, body, subresource },
    exists ? stored : undefined,
    5000,
  );
const scaled = { spec: { replicas: 2 } };
const merged = { replicas: 2, paused: true };

it('plans a deletion', () => {
  expect(plan('DELETE')).toEqual({ change: { action: 'delete', ...subject }, reply: stored });
});

it("plans a subresource's creation without its body", () => {
  expect(plan('POST', scaled, 'eviction')).toEqual({
    change: { action: 'create', ...subject, resource: 'Deployment/eviction', removes: true },
    reply: scaled,
  });
});

it.each([
  ['POST', true],
  ['POST', false],
  ['PATCH', false],
] as const)('plans a %s as a creation, when the object exists: %s', (method, exists) => {
  const body = { metadata: { name: 'a' }, ...scaled };
  const given = { resourceVersion: '0', creationTimestamp: '1970-01-01T00:00:05Z' };
  expect(plan(method, body, undefined, exists)).toEqual({
    change: { action: 'create', ...subject, after: body },
    reply: {
      status: {},
      ...body,
      metadata: { name: 'a', uid: expect.any(String) as unknown, ...given },
    },
  });
});

it.each([
  ['a patch', plan('PATCH', scaled), merged, { replicas: 1 }, scaled.spec],
  [
    'a new scale',
    plan('PUT', { apiVersion: 'autoscaling/v1', kind: 'Scale', ...scaled }, 'scale'),
    merged,
    { replicas: 1 },
    scaled.spec,
  ],
  [
    'a replacement',
    plan('PUT', { ...stored, ...scaled }),
    scaled.spec,
    stored.spec,
    { replicas: 2, paused: null },
  ],
])('plans %s as the fields that differ', (_, planned, spec, before, after) => {
  expect(planned).toEqual({
    change: { action: 'update', ...subject, before: { spec: before }, after: { spec: after } },
    reply: { ...stored, spec },
  });
});

it('plans nothing for a write that changes nothing, whatever version it names', () => {
  const patch = { metadata: { resourceVersion: '0' }, spec: { replicas: 1 } };
  expect(plan('PATCH', patch, 'status')).toEqual({ change: undefined, reply: stored });
});

it.each([
  ['application/apply-patch+yaml', { spec: { ports: [{ port: 1 }] } }, undefined],
  ['application/apply-patch+yaml', { spec: { ports: [{ port: 2 }] } }, 'update'],
  ['application/merge-patch+json', { spec: { ports: [{ port: 1 }] } }, 'update'],
])("takes a list's defaults for kept only by an apply: %s %j", (contentType, body, action) => {
  const defaulted = { ...stored, spec: { ports: [{ port: 1, protocol: 'TCP' }] } };
  const write = {
    kind: Deployment,
    name: stored.metadata,
    method: 'PATCH',
    contentType,
    body,
  } as const;
  const { change, reply } = estimate(write, defaulted, 0);
  expect([change?.action, reply]).toEqual([action, action ? { ...stored, ...body } : defaulted]);
});
