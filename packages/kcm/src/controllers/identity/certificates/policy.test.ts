import { describe, expect, it } from 'vitest';
import { NOW } from '../../../../test/samples.js';
import { SIGNERS, validityOf } from './policy.js';

const HOUR_MS = 3_600_000;
const NODE = { organization: ['system:nodes'], commonName: ['system:node:a'] };
const CLIENT = ['digital signature', 'client auth'];
const SERVER = ['digital signature', 'server auth'];

function accepts(signer: string, subject: object, types: string[], usages: string[]) {
  const { rule } = SIGNERS.find(({ name }) => name === `kubernetes.io/${signer}`)!;
  return rule({ subject, altNames: types.map((type) => ({ type })) }, usages) === undefined;
}

describe.each([
  ['kube-apiserver-client-kubelet', [], CLIENT],
  ['kubelet-serving', ['dns'], SERVER],
])('%s', (signer, altNames, usages) => {
  it.each([
    ["a node's", {}, true],
    ['a second organization', { organization: ['system:nodes', 'system:masters'] }, false],
    ['the organization twice', { organization: ['system:nodes', 'system:nodes'] }, false],
    ['another organization', { organization: ['system:masters'] }, false],
    ['no organization', { organization: undefined }, false],
    ["a user's name", { commonName: ['admin'] }, false],
    ['a name that only ends like one', { commonName: ['x:system:node:'] }, false],
    ['a name without the colon', { commonName: ['system:nodea'] }, false],
    ['an empty name', { commonName: [] }, false],
    ['no name', { commonName: undefined }, false],
  ])('subject: %s', (_, subject, accepted) => {
    expect(accepts(signer, { ...NODE, ...subject }, altNames, usages)).toBe(accepted);
  });

  it.each([
    ['with key encipherment', [...usages, 'key encipherment'], true],
    ['with cert sign', [...usages, 'cert sign'], false],
    ['for both client and server', [...CLIENT, ...SERVER], false],
    ['without digital signature', usages.slice(1), false],
    ['without its purpose', usages.slice(0, 1), false],
  ])('usages: %s', (_, asked, accepted) => {
    expect(accepts(signer, NODE, altNames, asked)).toBe(accepted);
  });
});

it.each([
  [[], true, false],
  [['dns'], false, true],
  [['ip'], false, true],
  [['dns', 'email'], false, false],
  [['ip', 'url'], false, false],
])("alternative names %j suit a kubelet's client (%s) and server (%s)", (types, client, server) => {
  expect(accepts('kube-apiserver-client-kubelet', NODE, types, CLIENT)).toBe(client);
  expect(accepts('kubelet-serving', NODE, types, SERVER)).toBe(server);
});

it.each([
  ['kube-apiserver-client', ['client auth'], true],
  ['kube-apiserver-client', [...CLIENT, 'key encipherment'], true],
  ['kube-apiserver-client', ['digital signature'], false],
  ['kube-apiserver-client', ['client auth', 'server auth'], false],
  ['legacy-unknown', ['cert sign'], true],
])('%s signs any subject for %j: %s', (signer, usages, accepted) => {
  expect(accepts(signer, {}, ['email'], usages)).toBe(accepted);
});

it.each([
  ['kubelet-serving', 'kubelet-serving'],
  ['kubelet-client', 'kube-apiserver-client-kubelet'],
  ['kube-apiserver-client', 'kube-apiserver-client'],
  ['legacy-unknown', 'legacy-unknown'],
])('the CA of --cluster-signing-%s-cert-file signs for %s', (flag, signer) => {
  expect(SIGNERS.find(({ flagName }) => flagName === flag)?.name).toBe(`kubernetes.io/${signer}`);
});

it.each([
  ['is the longest by default', undefined, 24, 1000, 24 * HOUR_MS - 300_000],
  ['is never longer', 25 * 3600, 24, 1000, 24 * HOUR_MS - 300_000],
  ['is at least ten minutes', 1, 24, 1000, 600_000],
  ['is shorter only if the flag is', 600, 0.125, 1000, 450_000],
  ['is ten minutes for a request of just that flag', 450, 0.125, 1000, 600_000],
  ['counts from now if it is short', 8 * 3600 - 1, 24, 1000, 8 * HOUR_MS - 1000],
  ['counts from the backdated start at eight hours', 8 * 3600, 24, 1000, 8 * HOUR_MS - 300_000],
  ['ends with the CA', undefined, 24, 2, 2 * HOUR_MS],
])("a certificate's life %s", (_, seconds, longestHours, caHours, expectedMs) => {
  const limits = { longestMs: longestHours * HOUR_MS, caExpiresAt: NOW + caHours * HOUR_MS };
  expect(validityOf(seconds, limits, NOW + 999)).toEqual({
    notBefore: NOW - 300_000,
    notAfter: NOW + expectedMs,
  });
});
