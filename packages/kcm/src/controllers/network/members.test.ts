import { expect, it } from 'vitest';
import { podWith, sample } from '../../../test/samples.js';
import { service } from '../../../test/services.js';
import { isHeadless, isLeaderLock, selectorOf } from './members.js';
import { portsKey, portsOf } from './ports.js';

it.each([
  [{ selector: { a: 'b' }, clusterIP: '10.0.0.1' }, { matchLabels: { a: 'b' } }, false],
  [{ selector: { a: 'b' }, type: 'ExternalName' }, undefined, true],
  [{ clusterIP: 'None' }, undefined, true],
])('a Service with %j selects %j, and is headless: %s', (spec, selector, headless) => {
  expect(selectorOf(service(spec))).toEqual(selector);
  expect(isHeadless(service(spec))).toBe(headless);
});

it('knows a leader lock by its annotation', () => {
  const annotations = { 'control-plane.alpha.kubernetes.io/leader': '' };
  expect([sample('a', { annotations }), sample('b')].map(isLeaderLock)).toEqual([true, false]);
});

it.each([
  [9, 'TCP', 9],
  ['dns', 'TCP', 1],
  ['dns', 'UDP', 2],
  ['dns', 'SCTP', undefined],
  ['sidecar', 'TCP', 3],
  ['init', 'TCP', undefined],
])('the target port %s over %s is %s', (targetPort, protocol, port) => {
  const named = (name: string, containerPort: number, over = 'TCP') => ({
    name,
    containerPort,
    protocol: over,
  });
  const pod = podWith({
    containers: [{}, { ports: [named('dns', 1), named('dns', 2, 'UDP')] }],
    initContainers: [
      { restartPolicy: 'Always', ports: [named('sidecar', 3)] },
      { ports: [named('init', 4)] },
    ],
  });
  const common = { name: 'a', protocol, appProtocol: 'h2c' };
  expect(portsOf(pod, service({ ports: [{ ...common, targetPort }] }))).toEqual(
    port ? [{ ...common, port }] : [],
  );
});

it.each([
  [[{ port: 1 }, { port: 2 }], [{ port: 2 }, { port: 1 }], true],
  [[{}], [{ name: '', protocol: '', appProtocol: '' }], true],
  [null, [], true],
  ...[{ name: 'a' }, { port: 1 }, { protocol: 'UDP' }, { appProtocol: 'h2c' }].map((port) => [
    [port],
    [{}],
    false,
  ]),
])('the ports %j and %j are the same: %s', (a, b, same) => {
  expect(portsKey(a) === portsKey(b)).toBe(same);
});

it("reads each of a pod's ports once, however many a Service names, and takes the first of a name", () => {
  let reads = 0;
  const ports = Array.from({ length: 2000 }, (_, number) => ({
    get name() {
      reads++;
      return `p${number % 1000}`;
    },
    containerPort: number,
  }));
  const wanted = Array.from({ length: 1000 }, (_, number) => ({ targetPort: `p${number}` }));
  const served = portsOf({ spec: { containers: [{ ports }] } }, service({ ports: wanted }));
  expect([served.map(({ port }) => port), reads]).toEqual([[...wanted.keys()], 2000]);
});
