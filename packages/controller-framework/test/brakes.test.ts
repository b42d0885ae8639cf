import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { defineController, type Premise, reconcile, stillCurrent, type Why } from '../src/index.js';
import { ConfigMap, Event, Secret } from '../src/kinds/index.js';
import {
  borrowCluster,
  FakeClock,
  runControllers,
  type TestCluster,
} from '../src/testing/index.js';
import { openRoutes } from './routes.js';

let cluster: TestCluster;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

const add = (...names: string[]) =>
  Promise.all(
    names.map((name) => cluster.client.create(ConfigMap, { metadata: { namespace, name } })),
  );
const left = async () =>
  (await cluster.client.list(ConfigMap, { namespace })).map(({ metadata }) => metadata.name);

/** Deletes each ConfigMap that has no data. */
async function sweep(
  { premise, ...why }: Omit<Why, 'reason'> & { premise?: Premise },
  ...args: string[]
) {
  const sweeper = defineController({
    name: 'sweeper',
    removals: { Empty: 'A ConfigMap has no data.' },
    setup: ({ cache }) =>
      reconcile(cache.of(ConfigMap, { namespace })).with(async (map, { client, events }) => {
        if (map.data) return;
        await client
          .provided(premise)
          .because({ reason: 'Empty', ...why })
          .delete(ConfigMap, map)
          .finally(() => events.normal(map, 'Tried', 'Tried to delete it.'));
      }),
  });
  const routes = await openRoutes();
  const clock = new FakeClock();
  const running = runControllers(cluster, [sweeper], {
    args: [...routes.args, `--leader-elect-resource-namespace=${namespace}`, '-v=4', ...args],
    clock,
  });
  onTestFinished(async () => expect(await running.stop()).toBe(0));
  await expect.poll(() => running.output()).toContain('Started controller');
  const stuck = async () =>
    JSON.parse(await routes.get('/debug/reconciles')) as { key: string; release: string }[];
  return { running, routes, clock, stuck };
}

const runCommand = (command: string) => cluster.kubectl(...command.split(' ').slice(1));
const hold = { cause: 'it may be new' };

it.each([true, false])(
  'shows a held change, and makes it after the command, with --leader-elect=%s',
  async (elects) => {
    await add('a', 'b');
    const { running, routes, stuck } = await sweep({ hold }, `--leader-elect=${String(elects)}`);
    await expect.poll(stuck).toHaveLength(2);
    const { release } = (await stuck()).find(({ key }) => key === `${namespace}/a`)!;
    await expect
      .poll(() => cluster.client.list(Event, { namespace }))
      .toContainEqual(
        expect.objectContaining({
          type: 'Warning',
          reason: 'ChangeHeld',
          message: expect.stringContaining(release) as string,
        }),
      );
    expect(await routes.get('/metrics')).toContain(`reason="Empty",release="${release}"} 1`);
    expect(await left()).toEqual(['a', 'b']);

    await expect.poll(() => cluster.kubectl('get', 'lease', '-n', namespace)).toContain('test');
    await runCommand(release);
    await expect.poll(left).toEqual(['b']);
    await expect.poll(stuck).toMatchObject([{ key: `${namespace}/b` }]);
    expect(running.output().match(/"Changed".*/g)).toEqual([
      `"Changed" controller="sweeper" key="${namespace}/a" action="delete" resource="ConfigMap" name="${namespace}/a" reason="Empty"`,
    ]);
    expect(running.output()).not.toMatch(/^E/m);
  },
);

it('forgets a hold whose cause has passed, or whose object is gone', async () => {
  const [filled, deleted] = await add('a', 'b');
  const { stuck } = await sweep({ hold });
  await expect.poll(stuck).toHaveLength(2);
  await cluster.client.patch(ConfigMap, filled!, { data: { a: '1' } });
  await cluster.client.delete(ConfigMap, deleted!);
  await expect.poll(stuck).toEqual([]);
});

it('removes no more than the limit in each period', async () => {
  await add('a', 'b', 'c', 'd', 'e');
  const { clock, stuck } = await sweep({}, '--removal-limits=Empty=2/1h');
  for (const held of [3, 1, 0]) {
    await expect
      .poll(async () => [(await stuck()).length, (await left()).length])
      .toEqual([held, held]);
    clock.advance(3_600_000);
  }
});

it.each(['provided', 'premise'])(
  'makes no change and raises no event while a live read contradicts the premise (%s)',
  async (way) => {
    const owner = await cluster.client.create(Secret, { metadata: { namespace, name: 'owner' } });
    await add('a');
    const { running } = await sweep({ [way]: stillCurrent(Secret, owner) });
    await expect.poll(left).toEqual([]);

    await cluster.client.delete(Secret, owner);
    await cluster.client.create(Secret, { metadata: { namespace, name: 'owner' } });
    await add('b');
    await expect.poll(() => running.output()).toContain('no longer supports the reason Empty');
    await running.stop();
    expect(await left()).toEqual(['b']);
    const events = await cluster.client.list(Event, { namespace });
    expect(events.map(({ involvedObject }) => involvedObject.name)).toEqual(['a']);
  },
);
