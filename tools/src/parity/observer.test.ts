import { randomUUID } from 'node:crypto';
import { timestamp } from '@outtree/controller-framework';
import * as kinds from '@outtree/controller-framework/kinds';
import { describe, expect, it } from 'vitest';
import { differences } from './differences.js';
import { referredTo } from './identities.js';
import { Observer } from './observer.js';
import type { Reading } from './reading.js';
import type { Scenario } from './suite.js';

const SCENARIO: Scenario = {
  name: 'planted',
  compare: Object.values(kinds),
  run: () => Promise.resolve(),
};

/** A cluster with its own UIDs, generated names, addresses and clock. */
function cluster(side: number) {
  const start = Date.UTC(2030, 0, 1 + 9 * side, side);
  const at = (seconds: number) => timestamp(start + 1000 * seconds);
  const meta = (name: string, more = {}) => ({
    name,
    namespace: 'test',
    uid: randomUUID(),
    creationTimestamp: at(0),
    ...more,
  });
  const refer = ({
    kind,
    metadata,
  }: {
    kind: string;
    metadata: { name: string; uid: string };
  }) => ({
    kind,
    name: metadata.name,
    uid: metadata.uid,
  });
  const set = { kind: 'ReplicaSet', metadata: meta('web') };
  const otherSet = { kind: 'ReplicaSet', metadata: meta('other') };
  const newPod = (number: number) => ({
    kind: 'Pod',
    metadata: meta(`web-${side}xz${number}`, {
      generateName: 'web-',
      ownerReferences: [refer(set)],
    }),
    status: {
      podIPs: [{ ip: `10.128.${side}.${number}` }, { ip: `fd00:10:244::${side}:${number}` }],
    },
  });
  const [pod, sibling] = [newPod(1), newPod(2)];
  const endpointOf = (target: typeof pod) => ({
    addresses: [target.status.podIPs[0]!.ip],
    targetRef: refer(target),
  });
  const endpoint = endpointOf(pod);
  const slice = {
    kind: 'EndpointSlice',
    metadata: meta('web'),
    endpoints: [endpoint, endpointOf(sibling)],
  };
  const address = { ip: pod.status.podIPs[0]!.ip, targetRef: refer(pod) };
  const endpoints = {
    kind: 'Endpoints',
    metadata: meta('web'),
    subsets: [{ addresses: [address], ports: [{ port: 80 }, { port: 81 }] }],
  };
  const service = {
    kind: 'Service',
    metadata: meta('web'),
    spec: { ports: [{ port: 80 }, { port: 81 }] },
  };
  const ready = { type: 'Ready', status: 'True', lastTransitionTime: at(side) };
  const unheard = {
    type: 'DiskPressure',
    reason: 'NodeStatusNeverUpdated',
    lastHeartbeatTime: at(0),
  };
  const node = {
    kind: 'Node',
    metadata: meta('node'),
    spec: {
      taints: [
        { key: 'down', effect: 'NoSchedule', timeAdded: at(1) },
        { key: 'down', effect: 'NoExecute', timeAdded: at(1 + side) },
      ],
    },
    status: {
      addresses: [
        { type: 'InternalIP', address: '192.0.2.1' },
        { type: 'InternalIP', address: '192.0.2.2' },
      ],
      conditions: [ready, unheard],
    },
  };
  const job = {
    kind: 'Job',
    metadata: meta('job', { labels: {} }),
    status: {
      startTime: at(2 + side),
      completionTime: at(9 + side),
      conditions: [
        { type: 'SuccessCriteriaMet', lastTransitionTime: at(9) },
        { type: 'Complete', lastTransitionTime: at(9 + side) },
      ],
    },
  };
  const cronJob = {
    kind: 'CronJob',
    metadata: meta('cron'),
    status: { lastScheduleTime: '2029-07-01T02:30:00Z' },
  };
  const deleted = {
    kind: 'ConfigMap',
    metadata: meta('deleted', { deletionTimestamp: at(80 + side), deletionGracePeriodSeconds: 30 }),
  };
  const event = {
    metadata: meta('event'),
    involvedObject: refer(pod),
    reason: 'Evicted',
    type: 'Warning',
  };
  const parts = {
    set,
    otherSet,
    pod,
    sibling,
    slice,
    endpoints,
    service,
    node,
    job,
    cronJob,
    deleted,
  };
  const reading = { objects: Object.values(parts), events: [event], now: start + 60_000 };
  return { ...parts, endpoint, address, ready, unheard, event, at, refer, reading };
}

type Plant = (planted: ReturnType<typeof cluster>) => unknown;

/** Compares two clusters, of which the second is changed after a checkpoint. */
function compare(plant: Plant, scenario = SCENARIO) {
  const [first, second] = [0, 1].map((side) => {
    const parts = cluster(side);
    const reading = parts.reading as unknown as Reading;
    const observer = new Observer(scenario, { namespace: 'test', wholeCluster: true });
    observer.stateOf(reading);
    observer.checkpoint();
    if (side === 1) plant(parts);
    return observer.stateOf(reading);
  });
  return differences(first, second, ['upstream', 'ours']).join('\n');
}

describe('a planted difference shows', () => {
  it.each<[string, Plant, RegExp]>([
    [
      "an owner with another's UID",
      ({ pod, otherSet, refer }) =>
        Object.assign(pod.metadata, { ownerReferences: [{ ...refer(otherSet), name: 'web' }] }),
      /"<own uid of ReplicaSet web>"; ours "<uid of ReplicaSet other>"/,
    ],
    [
      'an owner that is gone, under the name of one that lives',
      ({ pod, set, refer }) =>
        Object.assign(pod.metadata, { ownerReferences: [{ ...refer(set), uid: randomUUID() }] }),
      /ownerReferences\[0\]\.uid: .* ours "<uid>"/,
    ],
    [
      "an endpoint with a sibling's address",
      ({ endpoint, sibling }) => (endpoint.addresses = [sibling.status.podIPs[0]!.ip]),
      /"<own IPv4 of Pod web-\*>"; ours "<IPv4 of Pod web-\*>"/,
    ],
    [
      "an Endpoints address that is a sibling's",
      ({ address, sibling }) => (address.ip = sibling.status.podIPs[0]!.ip),
      /^Endpoints web.* ours "<IPv4 of Pod web-\*>"/,
    ],
    [
      "an endpoint with a sibling's UID",
      ({ endpoint, sibling }) => (endpoint.targetRef.uid = sibling.metadata.uid),
      /targetRef\.uid: .* ours "<uid of Pod web-\*>"/,
    ],
    [
      'an endpoint of the wrong family',
      ({ endpoint, pod }) => (endpoint.addresses = [pod.status.podIPs[1]!.ip]),
      /ours "<own IPv6 of/,
    ],
    [
      'an endpoint whose address no pod has',
      ({ endpoint }) => (endpoint.addresses = ['10.128.9.9']),
      /ours "<IPv4>"/,
    ],
    [
      'one pod twice in place of two siblings',
      ({ slice, endpoint }) => (slice.endpoints = [endpoint, endpoint]),
      /<repeated>/,
    ],
    ["the order of a Node's addresses", ({ node }) => node.status.addresses.reverse(), /addresses/],
    ["the order of a Service's ports", ({ service }) => service.spec.ports.reverse(), /ports/],
    ["the order of a Job's conditions", ({ job }) => job.status.conditions.reverse(), /conditions/],
    ["an event's type", ({ event }) => (event.type = 'Normal'), /Evicted: .*Warning.*Normal/],
    [
      'a time that follows from a schedule',
      ({ cronJob }) => (cronJob.status.lastScheduleTime = '2029-07-01T02:31:00Z'),
      /02:30:00Z.*02:31:00Z/,
    ],
    [
      'a transition time that moved',
      ({ ready, at }) => (ready.lastTransitionTime = at(30)),
      /"<time, kept>"; ours "<time, moved>"/,
    ],
    [
      'a time that is no copy of its original',
      ({ unheard, at }) => (unheard.lastHeartbeatTime = at(1)),
      /lastHeartbeatTime: upstream "<time, a copy of the creation>"; ours "<time>"/,
    ],
    [
      'an end before the start',
      ({ job, at }) => (job.status.startTime = at(20)),
      /completionTime: .*before status\.startTime/,
    ],
    [
      'a status older than its object',
      ({ job, at }) => (job.status.startTime = at(-1)),
      /before the creation/,
    ],
    ['a time to come', ({ job, at }) => (job.status.startTime = at(3600)), /in the future/],
    [
      'a deletion that is due later than its grace period allows',
      ({ deleted, at }) => Object.assign(deleted.metadata, { deletionTimestamp: at(91) }),
      /not a grace period after the request/,
    ],
  ])('%s', (_name, plant, expected) => {
    expect(compare(plant)).toMatch(expected);
  });
});

describe('no difference shows', () => {
  it.each<[string, Plant, Partial<Scenario>?]>([
    ['for other UIDs, names, addresses and times', () => undefined],
    ['for the order of objects', ({ reading }) => reading.objects.reverse()],
    ['for the order of endpoints', ({ slice }) => slice.endpoints.reverse()],
    ["for the order of Endpoints' ports", ({ endpoints }) => endpoints.subsets[0]!.ports.reverse()],
    ["for the order of a Node's conditions", ({ node }) => node.status.conditions.reverse()],
    ['for a repeated event', ({ reading, event }) => reading.events.push(event)],
    [
      'for a type that the scenario excuses',
      ({ event }) => (event.type = 'Normal'),
      { ignoreEventTypes: ['Evicted'] },
    ],
    [
      'for a move that the scenario excuses',
      ({ ready, at }) => (ready.lastTransitionTime = at(30)),
      { ignoreMovedTimes: true },
    ],
  ])('%s', (_name, plant, excuses) => {
    expect(compare(plant, { ...SCENARIO, ...excuses })).toBe('');
  });
});

it('finds the kinds that objects refer to, so that their UIDs can be named', () => {
  const { pod, slice, node } = cluster(0);
  const claim = { status: { reservedFor: [{ resource: 'pods', name: 'a', uid: '1' }] } };
  expect(referredTo([pod, slice, node, claim])).toEqual(['ReplicaSet', 'Pod', 'Pod', 'pods']);
});
