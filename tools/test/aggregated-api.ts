import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { defineKind, discover, type KubeObject } from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import { type TestCluster, waitFor } from '@outtree/controller-framework/testing';

const APIService = defineKind<KubeObject & { spec: object }>({
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
});
export const API_VERSION = 'odd.example.com/v1';
export const ALL_VERBS = ['create', 'get', 'list', 'watch', 'patch', 'delete', 'deletecollection'];
const REASONS: Record<number, string> = { 404: 'NotFound', 405: 'MethodNotAllowed' };

export interface Stored {
  readonly kind: string;
  readonly namespace: string;
  /** All that the API shows. */
  metadata: { readonly name: string; readonly ownerReferences?: readonly object[] };
}

export interface AggregatedApi {
  objects: Stored[];
  /** The status with which a request is refused, if it is. The verb of discovery is empty. */
  refusal: (verb: string, namespace: string, kind: string) => number | undefined;
  /** Resolves once the API server's discovery shows the API as up or down. */
  until(state: 'up' | 'down'): Promise<void>;
  stop(): Promise<void>;
}

/** Serves kinds with the given verbs behind a real APIService. It adds no UID or version. */
export async function startAggregatedApi(
  cluster: TestCluster,
  verbsByKind: Record<string, readonly string[]>,
  initial: Partial<Pick<AggregatedApi, 'objects' | 'refusal'>> = {},
): Promise<AggregatedApi> {
  const { client } = cluster;
  const resources = Object.entries(verbsByKind).map(([kind, verbs]) => ({
    name: `${kind.toLowerCase()}s`,
    singularName: '',
    namespaced: true,
    kind,
    verbs,
  }));
  const watches = new Map<ServerResponse, string>();
  const shown = ({ kind, metadata }: Stored) => ({ apiVersion: API_VERSION, kind, metadata });
  // Upstream's watches of metadata accept no other type.
  const announce = (type: string, { kind, metadata }: Stored) => {
    const object = { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata', metadata };
    for (const [watch, watched] of watches)
      if (watched === kind) watch.write(`${JSON.stringify({ type, object })}\n`);
  };

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request);
    const url = new URL(request.url ?? '', 'https://localhost');
    const open = (code: number) => response.writeHead(code, { 'content-type': 'application/json' });
    const reply = (json: object) => open(200).end(JSON.stringify(json));
    const status = (code: number) => {
      const outcome = code === 200 ? 'Success' : 'Failure';
      const json = {
        apiVersion: 'v1',
        kind: 'Status',
        status: outcome,
        code,
        reason: REASONS[code],
      };
      return open(code).end(JSON.stringify(json));
    };
    if (!url.pathname.startsWith(`/apis/${API_VERSION}`)) return status(404);
    const path = url.pathname.split('/').slice(4);
    const [namespace = '', plural, name] = path[0] === 'namespaces' ? path.slice(1) : ['', ...path];
    const { kind = '', verbs = [''] } = resources.find((each) => each.name === plural) ?? {};
    const verb = plural ? verbOf(request.method, url, name) : '';
    const refusal = verbs.includes(verb) ? api.refusal(verb, namespace, kind) : 405;
    if (refusal) return status(refusal);
    if (!verb)
      return reply({
        apiVersion: 'v1',
        kind: 'APIResourceList',
        groupVersion: API_VERSION,
        resources,
      });
    if (verb === 'watch') {
      // Upstream then lists instead.
      if (url.searchParams.has('sendInitialEvents')) return status(400);
      watches.set(response, kind);
      open(200)
        .on('close', () => watches.delete(response))
        .flushHeaders();
      return response;
    }

    const found = api.objects.filter(
      (each) =>
        each.kind === kind &&
        [each.namespace, ''].includes(namespace) &&
        [each.metadata.name, undefined].includes(name),
    );
    const [first] = found;
    if (verb === 'list') {
      const items = first ? found.map(shown) : null;
      return reply({ apiVersion: API_VERSION, kind: `${kind}List`, metadata: {}, items });
    }
    if (!first) return status(name ? 404 : 200);
    if (verb === 'patch') {
      if (request.headers['content-type'] !== 'application/merge-patch+json') return status(415);
      first.metadata = { ...first.metadata, ...(JSON.parse(body) as Stored).metadata };
      announce('MODIFIED', first);
    }
    if (!verb.startsWith('delete')) return reply(shown(first));
    api.objects = api.objects.filter((each) => !found.includes(each));
    for (const each of found) announce('DELETED', each);
    return status(200);
  }

  const tls = {
    cert: readFileSync(cluster.caFile),
    key: readFileSync(join(cluster.folder, 'apiserver.key')),
  };
  const server = createServer(tls, (request, response) => {
    serve(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const api: AggregatedApi = {
    objects: [],
    refusal: () => undefined,
    ...initial,
    async until(state) {
      // The API server asks again when the APIService changes.
      const annotations = { nudged: String(Date.now()) };
      await client.patch(APIService, registration, { metadata: { annotations } });
      await waitFor(`the API is ${state}`, async () => {
        const { kinds, unavailable } = await discover(client);
        const listed = state === 'up' ? kinds.map((each) => each.apiVersion) : unavailable;
        if (!listed.includes(API_VERSION)) return false;
        return state === 'down' || client.getPath(`/apis/${API_VERSION}`).catch(() => false);
      });
    },
    async stop() {
      await client.delete(APIService, registration);
      await client.delete(Service, service);
      server.close().closeAllConnections();
    },
  };
  const name = { namespace: 'kube-system', name: 'odd' };
  const service = await client.create(Service, {
    metadata: name,
    spec: { type: 'ExternalName', externalName: '127.0.0.1' },
  });
  const registration = await client.create(APIService, {
    metadata: { name: 'v1.odd.example.com' },
    spec: {
      group: 'odd.example.com',
      version: 'v1',
      service: { ...name, port: (server.address() as AddressInfo).port },
      insecureSkipTLSVerify: true,
      groupPriorityMinimum: 100,
      versionPriority: 100,
    },
  });
  return api;
}

function verbOf(method: string | undefined, url: URL, name: string | undefined): string {
  if (method === 'PATCH') return 'patch';
  if (method === 'DELETE') return name ? 'delete' : 'deletecollection';
  if (url.searchParams.has('watch')) return 'watch';
  return name ? 'get' : 'list';
}
