import { expect, test } from 'vitest';
import { lenient, network } from '../../../test/samples.js';
import type { NetworkModel } from '../model/network.js';
import { isLive, isSurplus, nodePortOf, readinessOf, wantedNodePort } from './routing.js';

const model = network({}, { ports: [{ port: 80, nodePort: 30080 }, { port: 81 }] });

test.each([
  [{ Port: 30080 }, true],
  [{ Port: 30081 }, false],
  [undefined, false],
])('the target group %j still leads to the Service: %s', (group, expected) => {
  expect(isLive(model, group)).toBe(expected);
});

test.each([
  [80, false],
  [81, true],
  [82, true],
])('a listener on port %i is surplus: %s', (Port, expected) => {
  expect(isSurplus(model, { listener: { Port } })).toBe(expected);
});

test('a port is probed as asked, unless that is invalid and it has a target group', () => {
  const targetGroup = { Protocol: 'TCP', Port: 30080, HealthCheckPort: '22' } as const;
  const portOf = (probePort: number) => ({ protocol: 'TCP', nodePort: 30080, probePort });
  const [kept] = (lenient({ type: 'nlb', 'healthcheck-port': 'x' }) as NetworkModel).listeners;
  expect(nodePortOf(targetGroup)).toEqual(portOf(22));
  expect(wantedNodePort({ wanted: model.listeners[0]!, targetGroup })).toEqual(portOf(30080));
  expect(wantedNodePort({ wanted: kept!, targetGroup })).toEqual(portOf(22));
  expect(wantedNodePort({ wanted: kept! })).toEqual(portOf(30080));
});

const targets = (states: string) =>
  new Map(
    states
      .split(' ')
      .filter(Boolean)
      .map((state, n) => [`i-${n}`, state]),
  );

test.each([
  ['unhealthy', 'initial', 'ready'],
  ['', '', 'ready'],
  ['healthy', '', 'waiting'],
  ['healthy healthy', 'healthy initial', 'waiting'],
  ['healthy unhealthy', 'healthy initial', 'ready'],
  ['healthy healthy', 'unhealthy healthy', 'ready'],
  ['healthy', 'unhealthy initial', 'waiting'],
  ['healthy healthy', 'unused unused', 'unchecked'],
  ['healthy healthy', 'unhealthy unused', 'failing'],
])('beside old targets that are "%s", new ones that are "%s" are %s', (old, next, readiness) => {
  expect(readinessOf(targets(old), targets(next))).toBe(readiness);
});
