import { PassThrough, Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { ApiError } from '../client/errors.js';
import { bytesOf, type Reply } from '../client/reply.js';
import type { ApiRequest, Requester } from '../client/requester.js';
import { ConfigMap } from '../kinds/core.js';
import { quietInstruments } from '../testing/connect.js';
import { ServedVersions } from '../client/served-versions.js';
import { Pauses } from '../support/pauses.js';
import { FakeClock } from '../testing/fake-clock.js';
import { keepAll, keepMetadata } from './mirror.js';
import { Watch } from './watch.js';

/** A server that lists, and whose watches then never say anything. */
async function silentWatch(project = keepAll, versions = ['5', '10'], size = 0, count = size) {
  const clock = new FakeClock(0);
  const requests: ApiRequest[] = [];
  const items = Array.from({ length: size }, (_, number) => ({ metadata: { name: `${number}` } }));
  const server = {
    connection: {
      instruments: { ...quietInstruments(), clock },
      pauses: new Pauses(clock),
      versions: new ServedVersions(),
    },
    read(request: ApiRequest, consume: (reply: Reply) => unknown) {
      requests.push(request);
      if (versions[0] === 'refused') return Promise.reject(new ApiError(429, {}));
      const list = { metadata: { resourceVersion: versions.shift() }, items };
      return consume({ bytes: bytesOf(Readable.from([Buffer.from(JSON.stringify(list))])) });
    },
    json(request: ApiRequest) {
      requests.push(request);
      const rest = { continue: 'more', remainingItemCount: count };
      return Promise.resolve({ metadata: { resourceVersion: versions.shift(), ...rest } });
    },
    stream(request: ApiRequest) {
      requests.push(request);
      const body = new PassThrough();
      request.signal.addEventListener('abort', () => body.destroy());
      return Promise.resolve({ bytes: bytesOf(body) });
    },
  };
  const watch = new Watch(server as unknown as Requester, ConfigMap, {});
  watch.mirror.open(project);
  void watch.run();
  onTestFinished(() => watch.stop());
  const pass = async (seconds: number) => {
    for (let second = 0; second <= seconds; second++) {
      await nextTurn();
      clock.advance(1000);
      watch.checkProgress();
    }
  };
  await pass(0);
  return {
    watch,
    pass,
    requests,
    verbs: () =>
      requests.map(({ query }) => (query?.watch ? 'watch' : query?.limit === 500 ? 'list' : 'ask')),
  };
}

it('reopens a watch that stays silent past its end, and reports it if that goes on', async () => {
  const { watch, pass, verbs } = await silentWatch();
  await pass(120);
  expect([verbs(), watch.problem]).toEqual([['list', 'watch'], undefined]);
  await pass(140);
  expect(verbs().slice(0, 4)).toEqual(['list', 'watch', 'ask', 'watch']);
  expect(watch.problem).toContain('timed out');
});

it('lists again when a write is met with silence, and only then lets its writer go on', async () => {
  const { watch, pass, verbs } = await silentWatch();
  const metadata = {
    namespace: 'a',
    name: 'b',
    uid: 'c',
    resourceVersion: '10',
    creationTimestamp: '',
  };
  let shown = false;
  void watch
    .untilShown({ type: 'stored', object: { apiVersion: 'v1', kind: 'ConfigMap', metadata } })
    ?.then(() => (shown = true));
  await pass(25);
  expect([shown, watch.lagMs]).toEqual([false, 26_000]);
  await pass(8);
  expect([shown, verbs()]).toEqual([true, ['list', 'watch', 'list', 'watch']]);
});

it('doubts a list that is older than the cache, until it keeps coming', async () => {
  const { watch, pass } = await silentWatch(keepAll, ['5', '3', '3', '3', '3']);
  void watch.relist();
  await pass(1);
  expect([watch.mirror.version, watch.lastError]).toEqual([
    '5',
    'the list is older than the cache',
  ]);
  await pass(10);
  expect(watch.mirror.version).toBe('3');
});

it('watches again once its readers go on without the list that the server keeps refusing', async () => {
  const { watch, pass, verbs, requests } = await silentWatch(keepAll, ['5', 'refused']);
  watch.distrust();
  await pass(1);
  expect(watch.untilTrusted()).toBeDefined();
  await pass(8);
  expect(watch.untilTrusted()).toBeUndefined();
  expect(verbs().slice(2)).toEqual(['list', 'list', 'list', 'list', 'watch']);
  expect(requests.at(-1)?.query?.resourceVersion).toBe('5');
  await pass(15);
  expect(verbs()[7]).toBe('list');
});

it.each([
  ['lists a few objects again', 10, '5', ['list', 'watch']],
  ['only asks about more, if nothing is new', 200, '5', ['ask', 'ask']],
  ['lists them again if something is', 200, '9', ['ask', 'ask', 'list', 'watch']],
  ['waits for the watch of very many', 600, '9', ['ask', 'ask', 'watch']],
])('catches up: %s', async (_name, size, latest, expected) => {
  const { watch, pass, verbs } = await silentWatch(keepAll, ['5', latest, latest], size);
  let caughtUp = false;
  void watch.catchUp().then(() => (caughtUp = true));
  await pass(2);
  expect([verbs().slice(2), caughtUp]).toEqual([expected, size < 600]);
});

it.each([
  ['keeps what it has if only the server’s cache is older', ['7', '2'], 200, ['ask', 'ask'], '5'],
  ['lists again if etcd has gone back', ['3', '3'], 200, ['ask', 'list', 'list'], '3'],
  ['lists again if the server’s cache lags', ['7', '5'], 201, ['ask', 'ask', 'list'], '7'],
])('catches up: %s', async (_name, [etcd = '', cached = ''], count, expected, version) => {
  const versions = ['5', etcd, cached, ...Array<string>(5).fill(etcd)];
  const { watch, pass, verbs } = await silentWatch(keepAll, versions, 200, count);
  const reached = watch.catchUp().then(() => watch.mirror.version);
  await pass(10);
  expect([verbs().slice(2, 5), await reached]).toEqual([expected, version]);
});

it('asks only for metadata when no store needs more', async () => {
  const { requests } = await silentWatch(keepMetadata);
  expect(requests.map(({ accept }) => /as=(\w+)/.exec(accept ?? '')?.[1])).toEqual([
    'PartialObjectMetadataList',
    'PartialObjectMetadata',
  ]);
});
