import { INJECT_CA_FROM, type Installation, serviceHost } from '../webhooks/names.js';
import type { StringMap } from '../values/maps.js';
import type { Manifest } from './manifest.js';

export interface Issuance {
  readonly manifests: readonly Manifest[];
  readonly secret: string;
  /** They make cert-manager keep an object's `caBundle`. */
  readonly annotations: StringMap;
}

/** An authority of its own, whose key stays, so that a renewal changes nothing that callers trust. */
export function issuanceFor(installation: Installation): Issuance {
  const { name, namespace } = installation;
  const [root, authority, serving] = [`${name}-root`, `${name}-ca`, `${name}-serving`];
  const object = (kind: string, own: string, spec: object): Manifest => ({
    apiVersion: 'cert-manager.io/v1',
    kind,
    metadata: { name: own, namespace },
    spec,
  });
  return {
    secret: serving,
    annotations: { [INJECT_CA_FROM]: `${namespace}/${serving}` },
    manifests: [
      object('Issuer', root, { selfSigned: {} }),
      object('Certificate', authority, {
        isCA: true,
        commonName: authority,
        secretName: authority,
        duration: '87600h',
        privateKey: { rotationPolicy: 'Never' },
        issuerRef: { name: root },
      }),
      object('Issuer', authority, { ca: { secretName: authority } }),
      object('Certificate', serving, {
        dnsNames: [serviceHost(installation)],
        secretName: serving,
        issuerRef: { name: authority },
      }),
    ],
  };
}
