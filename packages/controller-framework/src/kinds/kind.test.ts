import { expect, it } from 'vitest';
import { defineKind, resourceName } from './kind.js';

it.each([
  ['v1', '', 'widgets'],
  ['example.com/v1', 'example.com', 'widgets.example.com'],
])('puts a kind of %s in the group %j, as %s', (apiVersion, group, name) => {
  const kind = defineKind({ apiVersion, kind: 'Widget', plural: 'widgets', namespaced: true });
  expect([kind.group, resourceName(kind)]).toEqual([group, name]);
});
