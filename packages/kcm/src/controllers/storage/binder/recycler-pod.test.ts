import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ValuesOf } from '@outtree/controller-framework';
import { describe, expect, it, onTestFinished } from 'vitest';
import { ref, volume } from '../../../../test/volumes.js';
import { recyclerFlags, recyclerPods } from './recycler-pod.js';

describe('the recycler pod', () => {
  const defaults = Object.fromEntries(
    Object.entries(recyclerFlags).map(([name, flag]) => [name, flag.default]),
  ) as ValuesOf<typeof recyclerFlags>;
  const nfs = { server: 'files', path: '/a' };
  const withTemplate = (text: string) => {
    const folder = mkdtempSync(join(tmpdir(), 'recycler-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const path = join(folder, 'pod.yaml');
    writeFileSync(path, text);
    return recyclerPods({ ...defaults, 'pv-recycler-pod-template-filepath-nfs': path });
  };

  it.each([
    [{ nfs }, 300],
    [{ nfs, capacity: { storage: '100Gi' } }, 3000],
    [{ hostPath: { path: '/a' } }, 60],
  ])('for %j gets %i seconds', (spec, seconds) => {
    expect(recyclerPods(defaults)(volume('a', spec)).spec.activeDeadlineSeconds).toBe(seconds);
  });

  it('follows a template, also one saved on Windows', () => {
    const text = `\uFEFFkind: Pod\r\nmetadata: {namespace: ops}\r\nspec:\r\n  volumes: [{name: v, hostPath: {path: /any}}]\r\n  containers: [{name: c, image: mine}]\r\n`;
    const { metadata, spec } = withTemplate(text)(volume('a', { nfs }));
    expect(metadata).toMatchObject({ namespace: 'ops', name: 'recycler-for-a' });
    expect([spec.volumes, spec.containers[0]?.image]).toEqual([[{ name: 'v', nfs }], 'mine']);
  });

  it.each([{ nfs }, { hostPath: { path: '/a' } }])(
    'mounts %j where it scrubs, once for each release',
    (source) => {
      expect(recyclerPods(defaults)(volume('a', { ...source, ...ref('c') }))).toMatchObject({
        metadata: { namespace: 'default', annotations: { 'outtree.io/recycles': 'a-uid/c' } },
        spec: {
          restartPolicy: 'Never',
          volumes: [{ name: 'vol', ...source }],
          containers: [
            {
              name: 'pv-recycler',
              command: ['/bin/sh'],
              args: ['-c', expect.stringContaining('/scrub')],
              volumeMounts: [{ name: 'vol', mountPath: '/scrub' }],
            },
          ],
        },
      });
    },
  );

  it.each([
    ['spec: {containers: [{name: c}]}', 'spec.volumes must list'],
    ['spec: {volumes: [{name: v}], containers: []}', 'spec.containers must list'],
    ['{kind: Job, spec: {}}', 'expected a Pod'],
    ['kind: Pod', 'expected a Pod'],
  ])('refuses the template %s', (text, cause) => {
    expect(() => withTemplate(text)).toThrow(cause);
  });
});
