import type { Kind } from '../kinds/kind.js';
import type { Codec } from './codec.js';
import { jsonCodec } from './json-codec.js';
import { PROTOBUF, protobufCodec } from './protobuf/codec.js';
import { onlyMetadata } from './protobuf/common.js';
import type { Message } from './protobuf/message.js';
import type { Reply } from './requester.js';

const JSON_TYPE = 'application/json';

/**
 * How much of each object a list or a watch needs. Whole objects come as JSON, so that fields which
 * we do not know can be sent back.
 */
export type Extent = 'whole' | 'metadata' | Message<unknown>;

/** A server that cannot give what comes first falls back, at worst to whole objects in JSON. */
export function acceptFor(kind: Kind, extent: Extent, reply: 'list' | 'watch'): string {
  if (extent === 'whole') return JSON_TYPE;
  if (extent !== 'metadata') return `${PROTOBUF},${JSON_TYPE}`;
  const form = `as=PartialObjectMetadata${reply === 'list' ? 'List' : ''};g=meta.k8s.io;v=v1`;
  const json = `${JSON_TYPE};${form},${JSON_TYPE}`;
  return isOfKubernetes(kind) ? `${PROTOBUF};${form},${json}` : json;
}

export function codecFor(extent: Extent, { contentType }: Reply): Codec {
  if (extent === 'whole' || !contentType?.startsWith(PROTOBUF)) return jsonCodec;
  return protobufCodec(extent === 'metadata' ? onlyMetadata : extent);
}

function isOfKubernetes({ group }: Kind): boolean {
  return !group.includes('.') || group.endsWith('.k8s.io');
}
