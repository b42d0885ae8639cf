import { z } from 'zod';
import { describe, expect, it } from 'vitest';
import { ConfigMap, Secret } from '../kinds/core.js';
import { defineResource } from '../resources/resource.js';
import { mutationWebhook, validationWebhook, type Verdict } from './admission.js';
import { conversionWebhook } from './conversion.js';
import { type Call, endpointsOf, type Webhook } from './webhook.js';

const ask = (webhook: Webhook, request: Record<string, unknown>) =>
  webhook.answer(request, {} as Call<unknown>);
const object = { kind: 'ConfigMap', metadata: { name: 'c' }, unknown: { field: 1 } };

const size = z.object({ size: z.int().refine((each) => each % 2 === 0, 'it must be even') });
const Box = defineResource({
  group: 'example.com',
  kind: 'Box',
  plural: 'boxes',
  versions: {
    v1: { spec: z.object({ text: z.string() }) },
    v2: { storage: true, spec: size },
    v3: { spec: z.object({ half: z.int() }) },
  },
});

it('names endpoints by type and kind', () => {
  const pass = () => undefined;
  const endpoints = endpointsOf([
    validationWebhook(ConfigMap, pass),
    mutationWebhook(ConfigMap, pass, { timeoutSeconds: 30 }),
    validationWebhook(Secret, pass, { timeoutSeconds: 1 }),
    validationWebhook(ConfigMap, pass),
    validationWebhook(Box),
  ]);
  expect(endpoints.map(({ name, timeoutSeconds }) => `${name} ${timeoutSeconds}`)).toEqual([
    'validate-configmaps.core 10',
    'mutate-configmaps.core 30',
    'validate-secrets.core 1',
    'validate2-configmaps.core 10',
    'validate-boxes.example.com 10',
  ]);
});

describe('a validation', () => {
  it.each<[Verdict, string?]>([
    [undefined],
    [[false, '', undefined]],
    ['no', 'no'],
    [['a', false, { path: 'spec', message: 'b' }, { path: '', message: 'c' }], 'a; spec: b; c'],
  ])('that returns %j', async (verdict, ...[message]) => {
    expect(
      await ask(
        validationWebhook(ConfigMap, () => verdict),
        { object },
      ),
    ).toEqual({
      allowed: !message,
      status: message && { code: 403, reason: 'Forbidden', message },
      warnings: [],
    });
  });

  it('fails if it returns true, which could mean either', async () => {
    const webhook = validationWebhook(ConfigMap, () => true as never);
    await expect(ask(webhook, { object })).rejects.toThrow('must return messages');
  });

  it.each([0, 31, 1.5])('cannot have %s seconds', (timeoutSeconds) => {
    expect(() => validationWebhook(ConfigMap, () => '', { timeoutSeconds })).toThrow('1 to 30');
  });

  it.each([
    [2, undefined, true],
    [3, undefined, false],
    [3, 1, false],
    [3, 3, true],
  ])('by the schema, of size %i after %s, allows: %s', async (now, before, allowed) => {
    const box = (size: number, name: string) => ({
      apiVersion: Box.apiVersion,
      kind: 'Box',
      metadata: { labels: { name } },
      spec: { size },
    });
    const request = { object: box(now, 'new'), oldObject: before && box(before, 'old') };
    expect(await ask(validationWebhook(Box), request)).toMatchObject({ allowed });
  });
});

describe('a mutation', () => {
  it.each([
    ['edits', (map: { data?: object }) => void (map.data = { a: 'b', c: undefined })],
    ['returns', (map: object) => ({ ...map, data: { a: 'b' } }) as never],
  ])('that %s its copy sends only the difference', async (_, change) => {
    const { patch, ...rest } = await ask(mutationWebhook(ConfigMap, change), { object });
    expect(rest).toEqual({ allowed: true, patchType: 'JSONPatch', warnings: [] });
    expect(atob(String(patch))).toBe('[{"op":"add","path":"/data","value":{"a":"b"}}]');
  });

  it('that changes nothing sends no patch', async () => {
    const webhook = mutationWebhook(ConfigMap, (map) => map);
    expect(await ask(webhook, { object })).toEqual({ allowed: true, warnings: [] });
  });

  it('fails if it returns a part of the object, which would remove the rest', async () => {
    const webhook = mutationWebhook(ConfigMap, ({ metadata }) => ({ metadata }) as never);
    await expect(ask(webhook, { object })).rejects.toThrow('a whole ConfigMap');
  });

  it('cannot be for a deletion', () => {
    expect(() => mutationWebhook(ConfigMap, () => undefined, { operations: ['DELETE'] })).toThrow(
      'no object',
    );
  });
});

describe('a conversion', () => {
  const webhook = conversionWebhook(Box, {
    v1: {
      toHub: ({ spec }) => ({ spec: { size: Number(spec.text) } }),
      fromHub: (box) => ({ ...box, spec: { text: String(box.spec.size) } }),
    },
    v3: {
      toHub: ({ spec }) => ({ spec: { size: spec.half * 2 } }),
      fromHub: ({ spec, metadata }) => ({
        metadata: { ...metadata, name: 'other', annotations: { size: String(spec.size) } },
        spec: { half: spec.size / 2 },
      }),
    },
  });
  const metadata = { name: 'b', uid: 'u', labels: { a: 'b' } };
  const box = (version: string, spec: object) => ({
    apiVersion: `example.com/${version}`,
    kind: 'Box',
    metadata,
    spec,
    status: { observedGeneration: 1 },
  });
  const [v1, v2, v3] = [box('v1', { text: '4' }), box('v2', { size: 4 }), box('v3', { half: 2 })];
  const noted = { ...v3, metadata: { ...metadata, annotations: { size: '4' } } };
  const convert = async (objects: object[], version: string) =>
    ask(webhook, { objects, desiredAPIVersion: `example.com/${version}` });

  it.each([
    ['v1', [v1, v1, v1]],
    ['v2', [v2, v2, v2]],
    ['v3', [noted, noted, v3]],
  ])('leads to %s, with the metadata and the status', async (version, convertedObjects) => {
    expect(await convert([v1, v2, v3], version)).toEqual({
      result: { status: 'Success' },
      convertedObjects,
    });
  });

  it('fails for a version or a kind that it does not know', async () => {
    await expect(convert([v2], 'v4')).rejects.toThrow('no conversion leads');
    await expect(convert([box('v0', {})], 'v2')).rejects.toThrow('no conversion leads');
    await expect(convert([object], 'v2')).rejects.toThrow('no Box');
  });

  it('needs a spoke for each version but the hub', () => {
    const spoke = {} as never;
    expect(() => conversionWebhook(Box, { v1: spoke })).toThrow('needs a spoke for v3');
    expect(() => conversionWebhook(Box, { v1: spoke, v2: spoke })).toThrow('v2 as its hub');
  });
});
