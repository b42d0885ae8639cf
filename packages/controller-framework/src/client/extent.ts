import type { Kind } from '../kinds/kind.js';
import type { Codec } from './codec.js';
import { jsonCodec } from './json-codec.js';
import { PROTOBUF, protobufCodec } from './protobuf/codec.js';
import { onlyMetadata } from './protobuf/common.js';
import type { Message } from './protobuf/message.js';
import type { Reply } from './reply.js';

const JSON_TYPE = 'application/json';

/**
 * How much of each object a list or a watch needs. Only the fields of a message come as protobuf.
 * Whole objects stay JSON, so that fields which we do not know can be sent back.
 */
export type Extent = 'whole' | 'metadata' | Message<unknown>;

/** A server that cannot give what comes first falls back, at worst to whole objects in JSON. */
export function acceptFor(kind: Kind, extent: Extent, reply: 'list' | 'watch'): string {
  const isMetadata = extent === 'metadata' || extent === onlyMetadata;
  const type = `PartialObjectMetadata${reply === 'list' ? 'List' : ''}`;
  const form = isMetadata ? `;as=${type};g=meta.k8s.io;v=v1` : '';
  const json = isMetadata ? `${JSON_TYPE}${form},${JSON_TYPE}` : JSON_TYPE;
  return typeof extent === 'object' && isOfKubernetes(kind) ? `${PROTOBUF}${form},${json}` : json;
}

export function codecFor(extent: Extent, { isProtobuf }: Reply): Codec {
  return typeof extent === 'object' && isProtobuf ? protobufCodec(extent) : jsonCodec;
}

function isOfKubernetes({ group }: Kind): boolean {
  return !group.includes('.') || group.endsWith('.k8s.io');
}
