import { expect, it } from 'vitest';
import { NOW } from '../../../../test/samples.js';
import { worker } from '../../../../test/workloads/autoscalers.js';
import { nameOf, propose } from './sources.js';

const metric = { name: 'load' };
const describedObject = { kind: 'Ingress', name: 'front' };
const cpu = { name: 'cpu' };
const inApp = { name: 'cpu', container: 'app' };
const each = (value: number) =>
  new Map(['a', 'b'].map((pod) => [pod, { value, since: NOW - 9000 }]));

/** Two pods use 400m each, half of it in `app`, and have a load of 3. Any other load is 10.001. */
const sources = (situation = {}) => ({
  api: {
    resource: (_name: string, _selector: string, container?: string) =>
      Promise.resolve(each(container ? 200 : 400)),
    pods: () => Promise.resolve(each(3000)),
    object: () => Promise.resolve(10_001),
    external: () => Promise.resolve(10_001),
  },
  situation: {
    replicas: 2,
    existing: 2,
    pods: [worker('a'), worker('b')],
    tolerance: { up: 0.1, down: 0.1 },
    ...situation,
  },
  warmUp: { now: NOW, periodMs: 300_000, readinessDelayMs: 30_000 },
  kindOf: () => Promise.resolve({}),
});

function specOf(type: string, source: object) {
  return { type, [type.charAt(0).toLowerCase() + type.slice(1)]: source };
}

it.each([
  // The type, its subject and target, and then the replicas and the current value.
  [
    'Resource',
    cpu,
    { averageUtilization: 50 },
    4,
    { averageValue: '400m', averageUtilization: 100 },
  ],
  ['Resource', cpu, { averageValue: '100m' }, 8, { averageValue: '400m' }],
  ['Resource', cpu, { averageValue: '100m', averageUtilization: 50 }, 8, { averageValue: '400m' }],
  [
    'ContainerResource',
    inApp,
    { averageUtilization: 50 },
    8,
    { averageValue: '200m', averageUtilization: 200 },
  ],
  ['Pods', { metric }, { averageValue: '2' }, 3, { averageValue: '3' }],
  ['Object', { metric, describedObject }, { type: 'Value', value: '4' }, 6, { value: '10001m' }],
  [
    'Object',
    { metric, describedObject },
    { type: 'AverageValue', averageValue: '4' },
    3,
    { averageValue: '5001m' },
  ],
  ['External', { metric }, { value: '4' }, 6, { value: '10001m' }],
  ['External', { metric }, { averageValue: '4' }, 3, { averageValue: '5001m' }],
])('%s %j with the target %j asks for %i', async (type, subject, target, replicas, current) => {
  expect(await propose(specOf(type, { ...subject, target }), sources())).toEqual({
    replicas,
    status: specOf(type, { ...subject, current }),
  });
});

it.each([
  ['cpu', 2],
  ['memory', 4],
])('with one pod just started, twice the target of %s asks for %i', async (name, replicas) => {
  const spec = specOf('Resource', { name, target: { averageValue: '200m' } });
  const pods = [worker('a'), worker('b', 1)];
  expect(await propose(spec, sources({ pods }))).toMatchObject({ replicas });
});

it('a value that no pod shares yet is reported whole', async () => {
  const spec = specOf('External', { metric, target: { averageValue: '4' } });
  expect(await propose(spec, sources({ replicas: 0, existing: 0, pods: [] }))).toEqual({
    replicas: 3,
    status: specOf('External', { metric, current: { averageValue: '10001m' } }),
  });
});

it.each([
  [specOf('Resource', { ...cpu, target: {} }), 'lacks the value'],
  [specOf('Object', { metric, describedObject, target: { averageValue: '1' } }), 'lacks the value'],
  [{ type: 'Pods' }, 'not a known type'],
  [
    { type: 'New', resource: {}, containerResource: {}, pods: {}, object: {}, external: {} },
    'not a known type',
  ],
])('%j is refused', async (spec, message) => {
  await expect(propose(spec, sources())).rejects.toThrow(message);
});

it.each([
  ['Resource', cpu, 'the Resource metric cpu'],
  ['ContainerResource', inApp, 'the cpu of container app'],
  ['Pods', { metric }, 'the Pods metric load'],
  ['Object', { metric, describedObject }, 'the Object metric load of Ingress front'],
  ['External', { metric }, 'the External metric load'],
])('a metric of type %s has a name', (type, source, name) => {
  expect(nameOf(specOf(type, source))).toBe(name);
});

it.each([
  ['memory', 'BinarySI', '2Mi'],
  ['memory', 'DecimalSI', '2097152'],
  ['cpu', 'BinarySI', '2097152'],
])('shows %s, where memory is %s, as %s', async (name, memoryFormat, averageValue) => {
  const given = { ...sources(), memoryFormat };
  given.api.resource = () => Promise.resolve(each(2 ** 21 * 1000));
  const spec = specOf('Resource', { name, target: { averageValue: '1Mi' } });
  const { status } = await propose(spec, given);
  expect(status.resource?.current).toEqual({ averageValue });
});

it.each([
  [true, 50],
  [false, 100],
])("counting a pod's own request=%s, its utilization is %i", async (countsPodRequests, percent) => {
  const resources = { requests: { cpu: '800m' } };
  const pods = [worker('a'), worker('b')].map((pod) => ({
    ...pod,
    spec: { ...pod.spec, resources },
  }));
  const spec = specOf('Resource', { ...cpu, target: { averageUtilization: 50 } });
  const { status } = await propose(spec, { ...sources({ pods }), countsPodRequests });
  expect(status.resource?.current.averageUtilization).toBe(percent);
});

it.each([
  [{ type: 'Value', value: '4' }, describedObject],
  [
    { type: 'AverageValue', averageValue: '4' },
    { kind: '', name: '' },
  ],
])('as an older release, shows the object of the target %j as %j', async (target, shown) => {
  const spec = specOf('Object', { metric, describedObject, target });
  const { status } = await propose(spec, { ...sources(), omitsAveragedObject: true });
  expect(status.object?.describedObject).toEqual(shown);
});
