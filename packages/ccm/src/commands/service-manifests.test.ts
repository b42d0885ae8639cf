import { expect, it } from 'vitest';
import { servicesIn } from './service-manifests.js';

const SERVICE = `apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    a: b
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  ports:
    - port: 80
`;
const read = (text: string) => servicesIn({ name: 'in.yaml', text });
const inSpec = (field: string) => ['  type:', field];
const indented = (text: string) => text.replace(/\n(?=.)/g, '\n  ');

it.each([
  ['CRLF', SERVICE.replaceAll('\n', '\r\n')],
  [
    'other documents',
    `---\n---\napiVersion: v1\nkind: PodList\nitems: [{}]\n---\n${SERVICE}---\n# end\n`,
  ],
  ['a List', `apiVersion: v1\nkind: List\nitems:\n- ${indented(SERVICE)}`],
  [
    'a ServiceList',
    `apiVersion: v1\nkind: ServiceList\nitems:\n- ${indented(SERVICE.replace(/^.*\n.*\n/, ''))}`,
  ],
  ['keys without a value', `${SERVICE}      protocol:\n  sessionAffinity:\n`],
])('reads the Service from a file with %s', (_, text) => {
  expect(read(text)).toEqual([
    {
      metadata: { namespace: 'default', name: 'web', annotations: { a: 'b' } },
      spec: { type: 'LoadBalancer', externalTrafficPolicy: 'Local', ports: [{ port: 80 }] },
    },
  ]);
});

it.each([
  ['kind: Service', 'kind: service', 'service must be written Service'],
  ['kind: Service', 'Kind: Service', 'Kind must be written kind'],
  ['apiVersion: v1\n', '', 'an object needs apiVersion and kind'],
  ['annotations:', 'Annotations:', 'Annotations must be written annotations'],
  ['a: b', 'a: yes', 'the annotation a must be quoted'],
  ['a: b', '- a=b', 'metadata.annotations must be a map'],
  ['apiVersion: ', 'apiVersion:\u00a0', 'not valid YAML or JSON (a no-break space)'],
  ['apiVersion', '```yaml\napiVersion', 'not valid YAML or JSON (a Markdown fence)'],
  ['type:', 'Type:', 'Type must be written type'],
  ['Local', 'local', 'spec.externalTrafficPolicy must be Cluster or Local'],
  ['80', '"80"', 'each of spec.ports needs a port number'],
  ['80', '80\n      nodePort: "1"', 'each of spec.ports needs a port number'],
  ['- port: 80', 'port: 80', 'spec.ports must be a list'],
  ['- port: 80', '- port: 80\n    - 81', 'spec.ports must be a list'],
  ['kind: Service\n', '', 'an object needs apiVersion and kind'],
  ['v1', 'V1', 'V1 must be written v1'],
  ['name: web', 'name: 1', 'a Service needs metadata.name'],
  ['metadata:', 'other:', 'a Service needs metadata.name'],
  ['spec:', 'other:', 'Service web needs a spec'],
  ['name: web', 'name: web\n  namespace: 1', 'metadata.namespace must be quoted'],
  ['type: LoadBalancer', 'loadBalancerSourceRanges: a', 'spec.loadBalancerSourceRanges must be'],
  [
    'type: LoadBalancer',
    'loadBalancerSourceRanges: [a, 1]',
    'spec.loadBalancerSourceRanges must be',
  ],
])('refuses a second Service in which %j is %j', (right, wrong, message) => {
  expect(() => read(`${SERVICE}---\n${SERVICE.replace(right, wrong)}`)).toThrow(
    `in.yaml:13: document 2: ${message}`,
  );
});

it.each([
  ...['apiVersion', 'items', 'metadata', 'spec'].map((field) => ['kind:', field]),
  ['  name:', 'namespace'],
  ...['ports', 'loadBalancerClass', 'loadBalancerIP', 'loadBalancerSourceRanges'].map(inSpec),
  ...['allocateLoadBalancerNodePorts', 'healthCheckNodePort', 'ipFamilies'].map(inSpec),
  ...['name', 'port', 'nodePort', 'protocol'].map((field) => ['      port:', field]),
])('refuses, beside %j, the field %s in capitals', (neighbour, field) => {
  const written = field.toUpperCase();
  const text = SERVICE.replace('- port', '-\n      port').replace(
    neighbour,
    `${neighbour.replace(/\w+/, written)} x\n${neighbour}`,
  );
  expect(() => read(text)).toThrow(`${written} must be written ${field}`);
});

it.each([
  { type: 'ClusterIP', externalTrafficPolicy: 'Cluster', sessionAffinity: 'None' },
  { type: 'NodePort', sessionAffinity: 'ClientIP', ports: [{ port: 80, nodePort: 30080 }] },
  { type: 'ExternalName', loadBalancerSourceRanges: ['10.0.0.0/8'] },
])('reads the spec %j', (spec) => {
  const metadata = { namespace: 'shop', name: 'web' };
  expect(read(JSON.stringify({ apiVersion: 'v1', kind: 'Service', metadata, spec }))).toEqual([
    { metadata: { ...metadata, annotations: {} }, spec: { ports: [], ...spec } },
  ]);
});

it("passes over another API's Service, and refuses what is no object", () => {
  expect(() => read(SERVICE.replace('v1', 'serving.knative.dev/v1'))).toThrow('has no document');
  expect(() => read('text')).toThrow('expected a Kubernetes object');
});

it('refuses a file without a Service', () => {
  expect(() => read('# nothing\n')).toThrow('in.yaml has no document');
});

it('refuses a kind that no object can have', () => {
  const text = 'apiVersion: v1\nkind: Service.';
  expect(() => servicesIn({ name: 'in.yaml', text })).toThrow('kind may hold only ASCII');
});
