import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { defineKind } from '@outtree/controller-framework';
import type { TestCluster } from '@outtree/controller-framework/testing';

/** Has a webhook add a variable to each new ReplicaSet of the namespace. */
export async function alterReplicaSets(cluster: TestCluster, namespace: string): Promise<void> {
  const cert = readFileSync(cluster.caFile);
  const patch = [
    { op: 'add', path: '/spec/template/spec/containers/0/env', value: [{ name: 'INJECTED' }] },
  ];
  const server = createServer(
    { cert, key: readFileSync(join(cluster.folder, 'apiserver.key')) },
    (request, reply) => {
      void json(request).then((body) => {
        const { request: asked, ...review } = body as { request: { uid: string } };
        const response = {
          uid: asked.uid,
          allowed: true,
          patchType: 'JSONPatch',
          patch: btoa(JSON.stringify(patch)),
        };
        reply
          .setHeader('content-type', 'application/json')
          .end(JSON.stringify({ ...review, response }));
      });
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cluster.onStop(() => server.close().closeAllConnections());
  const configuration = defineKind({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    plural: 'mutatingwebhookconfigurations',
    namespaced: false,
  });
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const webhook = {
    name: 'inject.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url, caBundle: cert.toString('base64') },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    rules: [
      {
        apiGroups: ['apps'],
        apiVersions: ['v1'],
        resources: ['replicasets'],
        operations: ['CREATE'],
      },
    ],
  };
  const draft = { metadata: { name: namespace }, webhooks: [webhook] };
  await cluster.client.create(configuration, draft);
}
