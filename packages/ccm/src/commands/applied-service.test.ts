import { expect, it } from 'vitest';
import { service } from '../../test/samples.js';
import { asApplied, assertClassKept } from './applied-service.js';

const metadata = { namespace: 'default', name: 'web' };
const LOCAL = { externalTrafficPolicy: 'Local' };
const on = (port: number, nodePort?: number) => ({ port, nodePort });
const others = [service({}, { ports: [on(1, 30000)], healthCheckNodePort: 30001 }), service()];

it("gives a new Service the API server's defaults", () => {
  const applied = asApplied({ metadata, spec: { ports: [on(80)] } }, undefined, []);
  expect(applied).toMatchObject({ apiVersion: 'v1', kind: 'Service', metadata, status: {} });
  expect(applied.metadata.uid).toHaveLength(36);
  expect(applied.spec).toEqual({
    externalTrafficPolicy: 'Cluster',
    sessionAffinity: 'None',
    ipFamilies: ['IPv4'],
    ports: [{ protocol: 'TCP', port: 80, nodePort: 30000 }],
  });
});

it.each<[string, object, object | undefined, (number | undefined)[], number?]>([
  ['no ports', {}, undefined, []],
  ['new ports', { ports: [on(80), on(81)] }, undefined, [30002, 30003]],
  ['one that it names', { ports: [on(80), on(81, 30002)] }, undefined, [30003, 30002]],
  ['TCP and UDP', { ports: [on(53), { port: 53, protocol: 'UDP' }] }, undefined, [30002, 30002]],
  ['a live port', { ports: [on(80), on(81)] }, { ports: [on(81, 31000)] }, [30002, 31000]],
  ['none allocated', { ports: [on(80)], allocateLoadBalancerNodePorts: false }, {}, [undefined]],
  ['the policy Local', LOCAL, undefined, [], 30002],
  ['a live health port', LOCAL, { healthCheckNodePort: 32000 }, [], 32000],
  ['a named health port', { ...LOCAL, healthCheckNodePort: 32001 }, {}, [], 32001],
  ['a health port no longer needed', {}, { healthCheckNodePort: 32000 }, []],
])('the node ports of a manifest with %s', (_, spec, live, nodePorts, healthPort) => {
  const applied = asApplied({ metadata, spec }, live && service({}, live), others).spec;
  expect(applied.ports?.map(({ nodePort }) => nodePort)).toEqual(nodePorts);
  expect(applied.healthCheckNodePort).toBe(healthPort);
});

it("keeps a live Service's identity, and the annotations that no apply has set", () => {
  const last = JSON.stringify({ metadata: { annotations: { dropped: '1', changed: '1' } } });
  const foreign = { 'kubectl.kubernetes.io/last-applied-configuration': last, byHand: '1' };
  const annotations = { ...foreign, dropped: '1', changed: '1' };
  const live = service({ annotations }, { ipFamilies: ['IPv6'] }, { loadBalancer: {} });
  const manifest = { metadata: { ...metadata, annotations: { changed: '2' } }, spec: {} };
  const applied = asApplied(manifest, live, []);
  expect(applied.metadata.annotations).toEqual({ ...foreign, changed: '2' });
  expect(applied).toMatchObject({
    metadata: { uid: 'u' },
    spec: { ipFamilies: ['IPv6'] },
    status: live.status,
  });
});

it.each([
  [{ type: 'LoadBalancer' }, 'a'],
  [{ type: 'LoadBalancer', loadBalancerClass: 'a' }, 'a'],
  [{ type: 'NodePort' }, undefined],
])('the class that the manifest %j leaves on a Service that has one', (spec, kept) => {
  const live = service({}, { loadBalancerClass: 'a' });
  const applied = asApplied({ metadata, spec }, live, []);
  expect(applied.spec.loadBalancerClass).toBe(kept);
  expect(() => assertClassKept(live, applied)).not.toThrow();
});

it('lets a class be set only together with the type', () => {
  const classed = service({}, { loadBalancerClass: 'a' });
  expect(() => assertClassKept(service(), classed)).toThrow('cannot change');
  expect(() => assertClassKept(service({}, { type: 'NodePort' }), classed)).not.toThrow();
});
