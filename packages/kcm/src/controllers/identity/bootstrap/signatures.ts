import { createHmac } from 'node:crypto';
import type { StringMap } from '@outtree/controller-framework';
import { toBase64Url } from '../base64.js';
import type { BootstrapToken } from './tokens.js';

const SIGNATURE_PREFIX = 'jws-kubeconfig-';

/** cluster-info's data, with a signature of its kubeconfig by each of these tokens and no other. */
export function withSignatures(data: StringMap, tokens: readonly BootstrapToken[]): StringMap {
  const { kubeconfig } = data;
  if (kubeconfig === undefined) return data;
  const entries = Object.entries(data).filter(([key]) => !key.startsWith(SIGNATURE_PREFIX));
  for (const { id, secret } of tokens.flatMap(({ signing }) => signing ?? [])) {
    // kubeadm computes the same text and compares, so even the header's order matters.
    const header = toBase64Url(JSON.stringify({ alg: 'HS256', kid: id }));
    const mac = createHmac('sha256', secret).update(`${header}.${toBase64Url(kubeconfig)}`);
    entries.push([SIGNATURE_PREFIX + id, `${header}..${mac.digest('base64url')}`]);
  }
  return Object.fromEntries(entries);
}
