import { describe, expect, it } from 'vitest';
import { podWith } from '../../../../test/samples.js';
import { asksForAdminAccess, claimFromTemplate, claimPrefix } from './template.js';

describe('a claim from a template', () => {
  it('is named and owned by its pod', () => {
    const template = {
      spec: { metadata: { labels: { a: 'b' }, annotations: { c: 'd' } }, spec: { devices: {} } },
    };
    expect(claimFromTemplate(podWith(), 'gpu', template, true)).toMatchObject({
      metadata: {
        namespace: 'default',
        generateName: 'pod-gpu-',
        labels: { a: 'b' },
        annotations: { c: 'd', 'resource.kubernetes.io/pod-claim-name': 'gpu' },
        ownerReferences: [{ uid: 'pod', controller: true, blockOwnerDeletion: true }],
      },
      spec: { devices: {} },
    });
  });

  it('needs no metadata in the template', () => {
    const { metadata } = claimFromTemplate(podWith(), 'gpu', { spec: { spec: {} } });
    expect(metadata.annotations).toEqual({ 'resource.kubernetes.io/pod-claim-name': 'gpu' });
  });

  it('keeps a prefix of 57 characters whole', () => {
    expect(claimPrefix('a'.repeat(52), 'gpu')).toBe(`${'a'.repeat(52)}-gpu-`);
  });

  it('has both names cut in proportion', () => {
    expect(claimPrefix('a'.repeat(75), 'b'.repeat(37))).toBe(`${'a'.repeat(37)}-${'b'.repeat(18)}`);
  });

  it('has a valid prefix wherever the cut falls', () => {
    for (let length = 1; length < 120; length++)
      expect(claimPrefix(`${'a.'.repeat(length)}a`, 'gpu')).toMatch(
        /^(?=.{1,58}$)(a\.)*a-[gpu-]*$/,
      );
  });

  it.each([
    [{}, false],
    [{ devices: {} }, false],
    [{ devices: { requests: [{ adminAccess: true }] } }, true],
    [{ devices: { requests: [{ exactly: {} }] } }, false],
    [{ devices: { requests: [{}, { exactly: { adminAccess: true } }] } }, true],
  ])('with %j asks for admin access: %s', (spec, asks) => {
    expect(asksForAdminAccess(spec)).toBe(asks);
  });
});
