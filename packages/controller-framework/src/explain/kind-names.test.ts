import { expect, it } from 'vitest';
import { defineKind } from '../kinds/kind.js';
import { kindTyped } from './kind-names.js';

const served = (apiVersion: string, kind: string, aliases: string[] = [], preferred = true) => ({
  ...defineKind({ apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true }),
  ...{ aliases, preferred, verbs: [], subresources: [] },
});
const kinds = [
  served('v1', 'Service', ['svc']),
  served('apps/v1', 'Deployment', ['deploy', 'cart']),
  served('serving.knative.dev/v1', 'Service', ['ksvc']),
  served('shop.io/v2', 'Cart'),
  served('shop.io/v1', 'Cart', [], false),
];

it.each([
  ['services', 'v1 Service'],
  ['SVC', 'v1 Service'],
  ['Service.v1.', 'v1 Service'],
  ['ksvc', 'serving.knative.dev/v1 Service'],
  ['service.serving.knative.dev', 'serving.knative.dev/v1 Service'],
  ['service.serving', 'serving.knative.dev/v1 Service'],
  ['deploy.apps', 'apps/v1 Deployment'],
  ['cart', 'shop.io/v2 Cart'],
  ['carts.v1.shop.io', 'shop.io/v1 Cart'],
])('reads %s', (typed, expected) => {
  const { apiVersion, kind } = kindTyped(typed, { kinds, unavailable: [] });
  expect(`${apiVersion} ${kind}`).toBe(expected);
});

it('names the APIs that are down when it finds no kind', () => {
  expect(() => kindTyped('deploy.batch', { kinds, unavailable: ['a.io/v1'] })).toThrow(
    'no kind "deploy.batch"; these APIs do not answer: a.io/v1',
  );
});
