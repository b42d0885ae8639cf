// The messages that all of Kubernetes' kinds are made of.
import type { StringMap } from '../../values/maps.js';
import type { KubeObject, ObjectMeta, OwnerReference } from '../../values/object.js';
import type { LabelSelector } from '../../values/selector.js';
import type { Status } from '../errors.js';
import { partOf, wholeOf } from './message.js';
import {
  counter,
  DELIMITED,
  flag,
  int32,
  int64,
  listOf,
  type Shape,
  text,
  unlessZero,
} from './shapes.js';

export const someText = unlessZero(text);

function converted<From, To>(shape: Shape<From>, convert: (value: From) => To): Shape<To> {
  return { wireType: shape.wireType, read: (reader) => convert(shape.read(reader) as From) };
}

export const time = converted(
  wholeOf<{ seconds?: number }>({ seconds: [1, counter] }),
  ({ seconds }) =>
    seconds === undefined ? undefined : new Date(seconds * 1000).toISOString().replace('.000', ''),
) as Shape<string>;

function mapOf(item: Shape<string>): Shape<StringMap> {
  const entry = wholeOf<{ key?: string; value?: string }>({ key: [1, text], value: [2, item] });
  return {
    wireType: DELIMITED,
    read(reader, sofar = {}) {
      const { key = '', value = '' } = entry.read(reader) ?? {};
      const map = sofar as Record<string, string>;
      if (key === '__proto__') return { ...map, [key]: value };
      map[key] = value;
      return map;
    },
  };
}

export const texts = mapOf(text);

export const quantities = mapOf(
  converted(wholeOf<{ amount: string }>({ amount: [1, text] }), ({ amount }) => amount),
);

export const labelSelector = wholeOf<LabelSelector>({
  matchLabels: [1, texts],
  matchExpressions: [
    2,
    listOf(
      wholeOf<NonNullable<LabelSelector['matchExpressions']>[number]>({
        key: [1, text],
        operator: [2, text],
        values: [3, listOf(text)],
      }),
    ),
  ],
});

export const metadata = wholeOf<ObjectMeta>({
  name: [1, someText],
  generateName: [2, someText],
  namespace: [3, someText],
  uid: [5, someText],
  resourceVersion: [6, someText],
  generation: [7, unlessZero(counter)],
  creationTimestamp: [8, time],
  deletionTimestamp: [9, time],
  deletionGracePeriodSeconds: [10, int64],
  labels: [11, texts],
  annotations: [12, texts],
  ownerReferences: [
    13,
    listOf(
      wholeOf<OwnerReference>({
        kind: [1, text],
        name: [3, text],
        uid: [4, text],
        apiVersion: [5, text],
        controller: [6, flag],
        blockOwnerDeletion: [7, flag],
      }),
    ),
  ],
  finalizers: [14, listOf(text)],
});

/** Every kind has its metadata first, so this reads any of them. */
export const onlyMetadata = partOf<KubeObject>()({ metadata: [1, metadata] });

type Details = NonNullable<Status['details']>;

export const status = wholeOf<Status>({
  message: [3, someText],
  reason: [4, someText],
  details: [
    5,
    wholeOf<Details>({
      name: [1, someText],
      kind: [3, someText],
      causes: [
        4,
        listOf(
          wholeOf<NonNullable<Details['causes']>[number]>({
            reason: [1, someText],
            message: [2, someText],
            field: [3, someText],
          }),
        ),
      ],
    }),
  ],
  code: [6, unlessZero(int32)],
});
