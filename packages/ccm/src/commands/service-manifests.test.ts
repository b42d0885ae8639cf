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
])('refuses a second Service in which %j is %j', (right, wrong, message) => {
  expect(() => read(`${SERVICE}---\n${SERVICE.replace(right, wrong)}`)).toThrow(
    `in.yaml:13: document 2: ${message}`,
  );
});

it('refuses a file without a Service', () => {
  expect(() => read('# nothing\n')).toThrow('in.yaml has no document');
});
