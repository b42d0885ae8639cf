import { expect, it } from 'vitest';
import { type Caller, ownEntries } from './callers.js';

const own = { name: 'op', namespace: 'ns' };

it.each([
  [{ service: { name: 'op-webhooks', namespace: 'ns' } }, {}, 1],
  [{ service: { name: 'op-webhooks', namespace: 'other' } }, {}, 0],
  [{ service: { name: 'other', namespace: 'ns' } }, {}, 0],
  [{ url: 'https://127.0.0.1:9443/a' }, {}, 1],
  [{ url: 'https://localhost.example.com/a' }, {}, 0],
  [{ url: 'https://localhost/a' }, { 'cert-manager.io/inject-ca-from': 'ns/c' }, 0],
  [undefined, {}, 0],
])('of %j with %j, keeps %i', (clientConfig, annotations, count) => {
  const metadata = { annotations };
  const crd = { metadata, spec: { conversion: { webhook: { clientConfig } } } };
  const configuration = { metadata, webhooks: [{ name: 'a', clientConfig: clientConfig ?? {} }] };
  for (const caller of [crd, configuration])
    expect(ownEntries(caller as unknown as Caller, own)).toHaveLength(count);
});
