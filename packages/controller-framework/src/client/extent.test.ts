import { expect, it } from 'vitest';
import { Node } from '../kinds/core.js';
import { acceptFor, codecFor, type Extent } from './extent.js';
import { jsonCodec } from './json-codec.js';
import { onlyMetadata } from './protobuf/common.js';
import { nodeMessage } from './protobuf/node.js';

it.each<[string, Extent, string]>([
  ['', 'whole', 'json'],
  ['', nodeMessage, 'protobuf json'],
  ['', 'metadata', 'json-metadata json'],
  ['apps', onlyMetadata, 'protobuf-metadata json-metadata json'],
  ['storage.k8s.io', onlyMetadata, 'protobuf-metadata json-metadata json'],
  ['example.org', onlyMetadata, 'json-metadata json'],
])('asks the group "%s" for what the extent allows (%#)', (group, extent, expected) => {
  const accepted = acceptFor({ ...Node, group }, extent, 'list')
    .replaceAll(';as=PartialObjectMetadataList;g=meta.k8s.io;v=v1', '-metadata')
    .replaceAll(/application\/(vnd\.kubernetes\.)?/g, '');
  expect(accepted.replaceAll(',', ' ')).toBe(expected);
});

it.each<[Extent, boolean, boolean]>([
  [nodeMessage, true, false],
  [nodeMessage, false, true],
  ['whole', true, true],
])('reads protobuf only if it was asked for and sent (%#)', (extent, isProtobuf, isJson) => {
  const reply = { isProtobuf, bytes: () => Promise.resolve() };
  expect(codecFor(extent, reply) === jsonCodec).toBe(isJson);
});
