import { type } from 'arktype';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import {
  type Cache,
  child,
  type Client,
  defineResource,
  type ObjectOf,
  reconcile,
  type Resource,
} from '../../src/index.js';
import { CustomResourceDefinition, Pod } from '../../src/kinds/index.js';

declare const client: Client;
declare const cache: Cache;
const metadata = { namespace: 'a', name: 'b' };

const old = type({ picture: 'string = "a"' });
const Website = defineResource({
  group: 'example.com',
  kind: 'Website',
  versions: {
    v1beta1: { spec: { schema: old, jsonSchema: old.toJsonSchema() } },
    v1: {
      storage: true,
      spec: z.object({
        image: z.string(),
        replicas: z.int().default(1),
        hosts: z.array(z.string()).optional(),
      }),
      status: z.object({ url: z.string() }),
    },
  },
});
type Website = ObjectOf<typeof Website>;

export const Zone = defineResource({
  group: 'example.com',
  kind: 'Zone',
  scope: 'Cluster',
  versions: {
    v1: { spec: { jsonSchema: {} }, status: { schema: z.object({ a: z.int() }), jsonSchema: {} } },
  },
});
type Zone = ObjectOf<typeof Zone>;

expectTypeOf(Website).toExtend<Resource>();
expectTypeOf<Website>().toEqualTypeOf<ObjectOf<typeof Website.versions.v1>>();
expectTypeOf<Website['spec']>().toEqualTypeOf<{
  readonly image: string;
  readonly replicas: number;
  readonly hosts?: readonly string[] | undefined;
}>();
expectTypeOf<ObjectOf<typeof Website.versions.v1beta1>['spec']>().toEqualTypeOf<{
  readonly picture: string;
}>();
expectTypeOf<Website['metadata']['namespace']>().toEqualTypeOf<string>();
expectTypeOf<Zone['metadata']['namespace']>().toEqualTypeOf<string | undefined>();
expectTypeOf<Zone['spec']['anything']>().toBeUnknown();
expectTypeOf<NonNullable<Zone['status']>['a']>().toEqualTypeOf<number | undefined>();

export async function writesWithoutDefaults() {
  await client.create(CustomResourceDefinition, Website.crd);
  const site = await client.create(Website, { metadata, spec: { image: 'a' } });
  expectTypeOf(site.spec.replicas).toEqualTypeOf<number>();
  await client.create(Website.versions.v1, { metadata, spec: { image: 'a' } });
  await client.apply(Website, { metadata, spec: { replicas: 2 } }, { fieldManager: 'me' });
  await client.updateStatus(Website, site, { url: 'a' });
  await client.delete(Website.versions.v1beta1, site);
  // @ts-expect-error the image has no default
  await client.create(Website, { metadata, spec: {} });
  // @ts-expect-error a Website is no pod
  await client.delete(Pod, site);
}

export const loop = reconcile(cache.of(Website))
  .status((site) => ({ url: site.spec.image }))
  .with((site, { setStatus }) => {
    expectTypeOf(site.status?.observedGeneration).toEqualTypeOf<number | undefined>();
    // @ts-expect-error the status has no such field
    setStatus({ address: 'a' });
  });

child(Website, { spec: { image: 'a' } });
// @ts-expect-error: only a field with a default may be left out.
child(Website, { spec: {} });
