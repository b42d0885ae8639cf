import { ApiError } from '@outtree/controller-framework';
import { FakeClock } from '@outtree/controller-framework/testing';
import { Pod, Service } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { ago, NOW, sample } from '../../../../test/samples.js';
import { cacheOf } from '../../../../test/stores.js';
import { reportOn, worker } from '../../../../test/workloads/autoscalers.js';
import { advise } from './advice.js';
import { PodClaims } from './pod-claims.js';

const SELECTOR = 'controller-revision-hash=new';
const VALID = 'ScalingActive=True ValidMetricFound';
const inactive = (reason: string, event = reason) => [`ScalingActive=False ${reason}`, event];
const pods = ['a', 'b', 'c', 'd'].map((name) => worker(name));

/** A metric whose name is its value, and whose target is 100. `forbidden` cannot be read. */
const at = (name: number | string) => ({
  type: 'External',
  external: { metric: { name: `${name}` }, target: { value: '100' } },
});

/** One pass over a target with four replicas. Reading a metric takes two seconds. */
async function pass(spec: object, { scale = {}, replies = {}, ...more } = {}) {
  const autoscaler = sample('web', {}, { spec, status: { currentMetrics: ['stale'] } });
  const { report, said } = reportOn(autoscaler);
  const [clock, measurements] = [new FakeClock(NOW), []];
  clock.advance(1000);
  const getPath = (path: string) => {
    if (path in replies) return Promise.resolve(replies[path as never]);
    const value = path.split('/').at(-1);
    if (value === 'forbidden') return Promise.reject(new ApiError(403, { reason: 'Forbidden' }));
    clock.advance(2000);
    return Promise.resolve({ items: [{ value }] });
  };
  const replicas = await advise(
    {
      autoscaler,
      scale: { spec: { replicas: 4 }, status: { replicas: 4, selector: SELECTOR }, ...scale },
      report,
      context: { client: { getPath }, clock } as never,
    },
    {
      pods: cacheOf(...pods).of(Pod),
      claims: new PodClaims(),
      tolerance: 0.1,
      honoursOwnTolerance: true,
      measured: (...measurement) => measurements.push(measurement),
      ...more,
    },
  );
  const types = report.status.currentMetrics?.map(({ type }) => type);
  return { replicas, said: said(), types, measurements, basis: replicas && report.basis };
}

it.each([
  // The metrics, and then the replicas, what is reported, and the types in the status.
  [[50, 200], 8, [VALID], ['External', 'External']],
  [[200, 'forbidden'], 8, [VALID, 'FailedGetExternalMetric'], ['External', '']],
  [[50, 'forbidden'], undefined, inactive('FailedGetExternalMetric'), ['External', '']],
  [undefined, undefined, ['ScalingActive=False InvalidMetricSourceType'], []],
])('the metrics %j advise %s', async (values, replicas, said, types) => {
  expect(await pass({ metrics: values?.map(at) })).toMatchObject({ replicas, said, types });
});

it.each([
  [109, undefined, true, 4],
  [109, { scaleUp: { tolerance: '50m' } }, true, 5],
  [109, { scaleUp: { tolerance: '50m' } }, false, 4],
  [109, { scaleUp: { tolerance: '0' } }, true, 5],
  [109, { scaleDown: { tolerance: '50m' } }, true, 4],
  [50, { scaleDown: { tolerance: '0.6' } }, true, 4],
  [50, { scaleUp: { tolerance: '0.6' } }, true, 2],
])('%i of 100 under %j, with the gate %s, advises %i', async (value, behavior, gate, replicas) => {
  const result = await pass({ metrics: [at(value)], behavior }, { honoursOwnTolerance: gate });
  expect(result.replicas).toBe(replicas);
});

it.each([
  [
    'no selector',
    { scale: { status: undefined } },
    inactive('InvalidSelector', 'SelectorRequired'),
  ],
  ['a bad selector', { scale: { status: { selector: 'a in (' } } }, inactive('InvalidSelector')],
  ['a rival', { claims: { claim: () => 'default/other' } }, inactive('AmbiguousSelector')],
])('with %s, no metric is read', async (_, world, said) => {
  expect(await pass({ metrics: [at(200)] }, world)).toEqual({ said, measurements: [] });
});

it('the metric that asks for the most is the one that is named', async () => {
  const { basis } = await pass({ metrics: [50, 200, 'forbidden', 150].map(at) });
  expect(basis).toBe('the External metric 200');
});

it('a target without replicas starts from its metric', async () => {
  const scale = { spec: undefined, status: { selector: SELECTOR } };
  expect(await pass({ metrics: [at(200)] }, { scale })).toMatchObject({ replicas: 2 });
});

it.each([
  [50, -2, 2],
  ['forbidden', undefined, 0],
])('reading %s is measured as a change of %s in %i s', async (value, change, seconds) => {
  expect((await pass({ metrics: [at(value)] })).measurements).toEqual([
    ['External', change, seconds],
  ]);
});

it.each([
  [2_000_000, 4],
  [1_000_000, 8],
])(
  'with a warm-up of %i ms, CPU from before pods were ready advises %i',
  async (periodMs, replicas) => {
    // The pods started 1000 s ago, and use twice their target.
    const items = pods.map(({ metadata }) => ({
      metadata,
      timestamp: ago(0),
      window: '1h',
      containers: [{ name: 'app', usage: { cpu: '200m' } }],
    }));
    const resource = { name: 'cpu', target: { averageValue: '100m' } };
    const result = await pass(
      { metrics: [{ type: 'Resource', resource }, at(100)] },
      {
        replies: { '/apis/metrics.k8s.io/v1beta1/namespaces/default/pods': { items } },
        warmUp: { periodMs, readinessDelayMs: 0 },
      },
    );
    expect(result.replicas).toBe(replicas);
  },
);

it("an object's metric is read under the kind that discovery gives for its reference", async () => {
  const describedObject = { apiVersion: 'v1', kind: 'Service', name: 'front' };
  const object = { describedObject, metric: { name: 'hits' }, target: { value: '100' } };
  const find = (_context: unknown, reference: unknown) =>
    reference === describedObject ? Promise.resolve(Service) : Promise.reject(new Error('unknown'));
  const custom = '/apis/custom.metrics.k8s.io';
  const replies = {
    [custom]: { preferredVersion: { version: 'v1' } },
    [`${custom}/v1/namespaces/default/services/front/hits`]: { items: [{ value: '300' }] },
  };
  const result = await pass(
    { metrics: [{ type: 'Object', object }] },
    { kinds: { find }, replies },
  );
  expect(result).toMatchObject({ replicas: 12, said: [VALID] });
});
