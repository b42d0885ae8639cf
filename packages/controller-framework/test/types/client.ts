// `npm run typecheck` compiles this folder. Nothing runs it.
import { expectTypeOf } from 'vitest';
import {
  addFinalizer,
  type Cache,
  type Client,
  defineKind,
  type Draft,
  type Kind,
  type KubeObject,
  type NamespacedObject,
  removeFinalizer,
  stillCurrent,
  stillUnchanged,
  type Whole,
} from '../../src/index.js';
import {
  ConfigMap,
  Deployment,
  type DeviceAttribute,
  type JSONSchemaProps,
  type LimitRangeItem,
  type NetworkPolicyIngressRule,
  Pod,
  ReplicaSet,
  Secret,
  type CustomResourceDefinitionVersion,
} from '../../src/kinds/index.js';

declare const client: Client;
declare const cache: Cache;
declare const pod: Whole<Pod>;
declare const secret: Whole<Secret>;
declare const set: Whole<ReplicaSet>;
declare const unknown: KubeObject;
const metadata = { namespace: 'a', name: 'b' };
const options = { fieldManager: 'me' };

export async function refusesAnObjectOfAnotherKind() {
  // @ts-expect-error a pod is no ConfigMap
  await client.delete(ConfigMap, pod);
  // @ts-expect-error though a Secret has the same fields
  await client.update(ConfigMap, secret);
  // @ts-expect-error also after a spread
  await client.update(ConfigMap, { ...secret, data: {} });
  // @ts-expect-error a ReplicaSet is no Deployment
  await client.updateStatus(Deployment, set, {});
  // @ts-expect-error a pod is no ConfigMap
  await client.patch(ConfigMap, pod, {});
  // @ts-expect-error a pod is no ConfigMap
  await client.strategicPatch(ConfigMap, pod, {});
  // @ts-expect-error a pod is no ConfigMap
  stillCurrent(ConfigMap, pod);
  // @ts-expect-error a pod is no ConfigMap
  stillUnchanged(ConfigMap, pod);
  // @ts-expect-error a pod is no ConfigMap
  await addFinalizer(client, ConfigMap, pod, 'a');
  // @ts-expect-error a pod is no ConfigMap
  await removeFinalizer(client, ConfigMap, pod, 'a');
  for (const each of cache.metadataOf(Pod).list()) {
    await client.delete(Pod, each);
    // @ts-expect-error the metadata remembers its kind
    await client.delete(ConfigMap, each);
  }
  for (const each of cache.of(Pod, { project: ({ status }) => ({ status }) }).list()) {
    await client.patch(Pod, each, {});
    // @ts-expect-error and so does a projection
    await client.patch(Secret, each, {});
  }
}

export async function acceptsWhatMayBeRight(anyKind: Kind, either: Kind<Pod> | Kind<Secret>) {
  const Untyped = defineKind({ apiVersion: 'v1', kind: 'Pod', plural: 'pods', namespaced: true });
  const Own = defineKind<NamespacedObject & { kind: 'Pod' }>(Untyped);
  await client.delete(Pod, unknown);
  await client.delete(anyKind, pod);
  await client.delete(Untyped, pod);
  await client.delete(Own, pod);
  await client.delete(either, pod);
  await client.delete(Pod, { apiVersion: 'v1', kind: 'Pod', metadata: pod.metadata });
  await client.patch<Pod>(Pod, pod, { spec: { nodeName: 'a' } });
  await client.create<Secret>(Secret, { metadata });
  expectTypeOf(await client.update(Pod, { ...pod })).toEqualTypeOf<Whole<Pod>>();
  expectTypeOf(secret).toExtend<ConfigMap>();
  return new Set([pod.kind]).has(secret.kind) || pod.kind === secret.kind || pod.kind === 'Pod';
}

export async function staysGeneric<T extends KubeObject>(
  kind: Kind<T>,
  object: Whole<T>,
  draft: Draft<T> & { metadata: { name: string } },
): Promise<T[]> {
  await client.delete(kind, unknown);
  await client.delete(kind, object);
  return [
    await client.update(kind, object),
    await client.create(kind, draft),
    await client.apply(kind, draft, options),
    await client.strategicPatch(kind, unknown, {}),
  ];
}

export async function appliesAnyPart() {
  await client.apply(Deployment, { metadata, spec: { replicas: 2 } }, options);
  await client.apply(ReplicaSet, { metadata, status: { readyReplicas: 2 } }, options);
  const containers = [{ name: 'a', ports: [{ name: 'http' }] }];
  await client.apply(
    Deployment,
    { metadata, spec: { template: { spec: { containers } } } },
    options,
  );
  // @ts-expect-error a misspelt field
  await client.apply(Deployment, { metadata, spec: { replica: 2 } }, options);
  // @ts-expect-error a wrong type
  await client.apply(Deployment, { metadata, spec: { replicas: '2' } }, options);
  // @ts-expect-error it has no name
  await client.apply(Deployment, { metadata: {}, spec: {} }, options);
  // @ts-expect-error a create needs the selector and the template
  await client.create(Deployment, { metadata, spec: { replicas: 2 } });
}

type Renamed<T> = Extract<keyof T, `${string}_${string}` | 'ref' | 'schema'>;

expectTypeOf<Renamed<JSONSchemaProps>>().toBeNever();
expectTypeOf<
  | '$ref'
  | '$schema'
  | 'default'
  | 'enum'
  | `x-kubernetes-${'embedded-resource' | 'int-or-string' | 'preserve-unknown-fields'}`
  | `x-kubernetes-${'list-map-keys' | 'list-type' | 'map-type' | 'validations'}`
>().toExtend<keyof JSONSchemaProps>();
expectTypeOf<CustomResourceDefinitionVersion>().toHaveProperty('schema');
expectTypeOf<DeviceAttribute>().toHaveProperty('int');
expectTypeOf<LimitRangeItem>().toHaveProperty('default');
expectTypeOf<NetworkPolicyIngressRule>().toHaveProperty('from');

export async function finalizesWhatMayBeOfTheKind<T extends KubeObject, P extends Pod>(
  kind: Kind<T>,
  object: T,
  somePod: P,
  anyKind: Kind,
): Promise<P> {
  expectTypeOf(await addFinalizer(client, Pod, pod, 'a')).toEqualTypeOf<Whole<Pod>>();
  await addFinalizer<Pod>(client, Pod, pod, 'a');
  await addFinalizer(client, kind, object, 'a');
  await addFinalizer(client, anyKind, pod, 'a');
  await addFinalizer(client, Pod, unknown, 'a');
  await addFinalizer(client, Pod, object, 'a');
  await removeFinalizer(client, kind, object, 'a');
  await removeFinalizer(client, anyKind, pod, 'a');
  await removeFinalizer(client, Pod, unknown, 'a');
  await removeFinalizer(client, Pod, object, 'a');
  await removeFinalizer(client, Pod, somePod, 'a');
  return addFinalizer(client, Pod, somePod, 'a');
}

export async function finalizesOneOfSeveralKinds(either: Pod | Secret) {
  const kind = 'spec' in either ? Pod : Secret;
  await addFinalizer(client, kind, either, 'a');
  await removeFinalizer(client, kind, either, 'a');
}
