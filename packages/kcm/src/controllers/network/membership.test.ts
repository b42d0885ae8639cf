import { expect, it } from 'vitest';
import { ago, namesOf, type PodTraits } from '../../../test/samples.js';
import { backend, service } from '../../../test/services.js';
import { cacheOf, listingQueue } from '../../../test/stores.js';
import { Membership, queueServicesOfPod } from './membership.js';

const WEB = { matchLabels: { app: 'web' } };

function pod(id: number, traits: PodTraits = {}, status = {}, app = 'web') {
  const base = backend(id, traits);
  const metadata = { ...base.metadata, labels: { app } };
  return { ...base, metadata, status: { ...base.status, ...status } };
}

it.each([
  ['gets an address', pod(1, {}, { podIPs: undefined }), pod(1), ['web']],
  ['comes without one', undefined, pod(1, {}, { podIPs: [] }), []],
  ['goes', pod(1), undefined, ['web']],
  ['finishes', pod(1, { ready: false }), pod(1, { phase: 'Failed' }), ['web']],
  ['goes after it finished', pod(1, { phase: 'Succeeded' }), undefined, []],
  ['becomes unready', pod(1), pod(1, { ready: false }), ['web']],
  ['begins to terminate', pod(1), pod(1, { deleting: true }), ['web']],
  ['gets a node', pod(1, { node: '' }), pod(1), ['web']],
  ['gets another address', pod(1), pod(1, {}, { podIPs: [{ ip: '10.0.0.9' }] }), ['web']],
  ['is relabelled', pod(1), pod(1, {}, {}, 'api'), ['web', 'api']],
  ['only restarts', pod(1), pod(1, { restarts: 1 }), []],
])('the Services to look at when a pod %s', (_, before, after, names) => {
  const services = ['web', 'api'].map((name) => ({
    ...service({ selector: { app: name } }, { name }),
    apiVersion: 'v1',
    kind: 'Service',
  }));
  const queue = listingQueue();
  queueServicesOfPod(cacheOf(...services), 5)(before, after, queue);
  expect(queue.added).toEqual(names.map((name) => `default/${name} in 5`));
});

it.each([
  ['goes', pod(1), undefined, true],
  ['becomes unready', pod(1), pod(1, { ready: false }), true],
  ['begins to terminate', pod(1), pod(1, { deleting: true }), true],
  ['is relabelled', pod(1), pod(1, {}, {}, 'api'), true],
  ['comes', undefined, pod(1), false],
  ['becomes ready', pod(1, { ready: false }), pod(1), false],
  ['goes after it stopped serving', pod(1, { deleting: true }), undefined, false],
])('whether it is urgent that a pod %s', (_, before, after, urgent) => {
  const web = { ...service({ selector: { app: 'web' } }), apiVersion: 'v1', kind: 'Service' };
  const options: unknown[] = [];
  queueServicesOfPod(cacheOf(web), 0)(before, after, { add: (...args) => options.push(args[2]) });
  expect(options).toEqual([{ urgent }]);
});

it('the members are the selected pods that have an address and have not finished', () => {
  const cache = cacheOf(
    pod(1),
    pod(2, { ready: false, deleting: true }),
    pod(3, { phase: 'Succeeded' }),
    pod(4, {}, { podIPs: [] }),
    pod(5, {}, {}, 'api'),
  );
  expect(namesOf(new Membership(cache).of(service(), WEB).pods)).toEqual(['web-1', 'web-2']);
});

it.each([
  // How long ago each pod changed readiness, as two passes see it, and the second's trigger time.
  [[50, 40], [50, 40], undefined],
  [[50, 40], [50, 10], ago(10)],
  [[50, 40, 30], [10, 20, 5], ago(20)],
  [[50], [50, 60], ago(60)],
  [[50], [5, undefined], ago(5)],
  [[50, 40], [50], undefined],
])('from %j to %j, the trigger time is %s', (first, second, triggerTime) => {
  const [before, after] = [first, second].map((ages) =>
    ages.map((age, id) => pod(id, { age }, age ? {} : { conditions: undefined })),
  );
  const cache = cacheOf(...before);
  const membership = new Membership(cache);
  membership.of(service(), WEB);
  for (const each of before) cache.change(each, undefined);
  for (const each of after) cache.change(undefined, each);
  expect(membership.of(service(), WEB).triggerTime).toBe(triggerTime);
});

it('a Service that is new, made again or forgotten is triggered by its creation', () => {
  const membership = new Membership(cacheOf(pod(1, { age: 1 })));
  const again = service({}, { uid: 'again', creationTimestamp: ago(7) });
  expect(membership.of(service(), WEB).triggerTime).toBe(ago(100));
  expect(membership.of(again, WEB).triggerTime).toBe(ago(7));
  membership.forget('default/web');
  expect(membership.of(again, WEB).triggerTime).toBe(ago(7));
});

it.each([true, false])('shows sidecars, whose ports have names too: %s', (seesSidecars) => {
  const initContainers = [{ name: 'proxy', restartPolicy: 'Always' }];
  const cache = cacheOf({ ...pod(1), spec: { nodeName: 'a', initContainers } });
  const [member] = new Membership(cache, seesSidecars).of(service(), WEB).pods;
  expect(member?.spec).toEqual({ nodeName: 'a', ...(seesSidecars && { initContainers }) });
});
