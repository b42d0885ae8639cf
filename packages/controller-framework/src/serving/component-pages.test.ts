import { expect, it } from 'vitest';
import { configurationType, flagz, statusz } from './component-pages.js';

const self = { component: 'kube-x', version: '1.2.3', release: '1.36', startedAt: 60_000 };
const asking = (kind: string, version: string) =>
  `application/yaml, application/json;g=config.k8s.io; v=${version};as=${kind}`;

it.each(['', '*/*', 'application/json', asking('Statusz', 'v1beta1'), asking('Flagz', 'v9')])(
  'gives the flags as sorted text to a caller that accepts %j',
  (accept) => {
    expect(flagz(self, { v: '2', a: '' }, accept)).toEqual({ body: 'kube-x flagz\n\na: \nv: 2\n' });
  },
);

it.each(['v1alpha1', 'v1beta1'])('gives the flags as %s', (version) => {
  expect(JSON.parse(flagz(self, { v: '2' }, asking('Flagz', version)).body)).toEqual({
    kind: 'Flagz',
    apiVersion: `config.k8s.io/${version}`,
    metadata: { name: 'kube-x' },
    flags: { v: '2' },
  });
});

it('gives the status with its uptime in whole seconds', () => {
  expect(statusz(self, 62_900, '').body).toContain('Up: 2 s\nBinary version: 1.2.3\n');
  expect(JSON.parse(statusz(self, 62_900, asking('Statusz', 'v1beta1')).body)).toMatchObject({
    kind: 'Statusz',
    startTime: '1970-01-01T00:01:00Z',
    uptimeSeconds: 2,
    emulationVersion: '1.36',
  });
});

it("names the configuration's type after the component", () => {
  expect(configurationType('kube-controller-manager')).toEqual({
    apiVersion: 'kubecontrollermanager.config.k8s.io/v1alpha1',
    kind: 'KubeControllerManagerConfiguration',
  });
});
