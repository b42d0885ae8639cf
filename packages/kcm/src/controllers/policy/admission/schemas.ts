// Reads the OpenAPI schemas of the kinds that a policy names. None is kept, as policies rarely change.
import {
  type Client,
  discover,
  getOrCreate,
  ignoring,
  isNotFound,
  type Kind,
} from '@outtree/controller-framework';
import { matchedKinds, versionOf } from './matched-kinds.js';
import type { PolicySpec } from './policy.js';
import type { KindSchema, Schemas } from './schema-types.js';

export interface PolicySchemas {
  /** By the name that starts a warning, such as `apps/v1, Kind=Deployment`. */
  readonly objects: ReadonlyMap<string, KindSchema>;
  readonly params?: KindSchema;
}

interface SchemaSearch extends PolicySchemas {
  /** The APIs that exist and gave no schema: they are down, or too new to have published one. */
  readonly awaited: readonly string[];
}

export async function findSchemas(client: Client, spec: PolicySpec): Promise<SchemaSearch> {
  const { kinds: served, unavailable } = await discover(client);
  const { paramKind, matchConstraints: { resourceRules: rules = [] } = {} } = spec;
  const awaited = unavailable.filter(
    (apiVersion) =>
      apiVersion === paramKind?.apiVersion ||
      rules.some(({ apiGroups }) => apiGroups?.some((group) => apiVersion.startsWith(`${group}/`))),
  );
  const documents = new Map<string, Promise<Schemas>>();

  async function schemaOf(kind: Kind): Promise<KindSchema | undefined> {
    const components = await getOrCreate(documents, kind.apiVersion, () => download(client, kind));
    const root = Object.values(components).find((schema) =>
      schema['x-kubernetes-group-version-kind']?.some(
        (each) =>
          each.kind === kind.kind && each.group === kind.group && each.version === versionOf(kind),
      ),
    );
    if (!root) awaited.push(kind.apiVersion);
    return root && { root, components };
  }

  const objects = new Map<string, KindSchema>();
  for (const kind of matchedKinds(rules, served)) {
    const schema = await schemaOf(kind);
    if (schema) objects.set(`${kind.group}/${versionOf(kind)}, Kind=${kind.kind}`, schema);
  }
  const params = served.find(
    ({ apiVersion, kind }) => apiVersion === paramKind?.apiVersion && kind === paramKind.kind,
  );
  return { objects, params: params && (await schemaOf(params)), awaited };
}

async function download(client: Client, kind: Kind): Promise<Schemas> {
  const path = kind.group ? ['apis', kind.group, versionOf(kind)] : ['api', versionOf(kind)];
  const document = (await client
    .getPath(`/openapi/v3/${path.map(encodeURIComponent).join('/')}`)
    .catch(ignoring(isNotFound))) as { components?: { schemas?: Schemas } } | undefined;
  return document?.components?.schemas ?? {};
}
