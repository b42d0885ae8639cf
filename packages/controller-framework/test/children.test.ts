import { describe, expect, it } from 'vitest';
import {
  type Child,
  child,
  type Context,
  defineKind,
  findCondition,
  type Kind,
  type KubeObject,
  reconcile,
  ReconcileError,
  type Setup,
  waitsFor,
} from '../src/index.js';
import { type Condition, ConfigMap, Deployment, Secret, Service } from '../src/kinds/index.js';
import { FakeClock } from '../src/testing/index.js';
import { useWidgets } from './operating.js';
import { installWidgets, Widget } from './widgets.js';

const w = useWidgets();
const KINDS = [ConfigMap, Deployment, Secret, Service];
const widgetsIn = ({ cache }: Setup) => cache.of(Widget, { namespace: w.namespace });
const get = <T extends KubeObject>(kind: Kind<T>, name = 'w', namespace = w.namespace) =>
  w.cluster.client.get(kind, { namespace, name });
const declaring =
  (declare: (spec: Record<string, unknown>, context: Context) => (Child | false)[]) =>
  (setup: Setup) =>
    reconcile(widgetsIn(setup)).children(KINDS, ({ spec = {} }, context) =>
      spec.isMarker ? [] : declare(spec, context),
    );

const labels = { app: 'w' };
const deployment = (container: object = {}) =>
  child(Deployment, {
    spec: {
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: { hostNetwork: false, containers: [{ name: 'c', image: 'i', ...container }] },
      },
    },
  });

describe('declared children', () => {
  it('are made and owned, and lose the fields that are no longer declared', async () => {
    const owner = await w.add({ full: true });
    await w.run(
      declaring(({ full }) => [
        child(Secret, { stringData: { user: 'u', ...(full === true && { password: 'p' }) } }),
        deployment(full ? { securityContext: { privileged: true } } : {}),
      ]),
    );
    await expect
      .poll(() => get(Secret))
      .toMatchObject({
        data: { password: 'cA==' },
        metadata: { ownerReferences: [{ uid: owner.metadata.uid, controller: true }] },
      });
    await w.edit({ spec: { full: false } });
    await expect.poll(async () => (await get(Secret))?.data).toEqual({ user: 'dQ==' });
    await expect
      .poll(async () => JSON.stringify(await get(Deployment)))
      .not.toContain('privileged');
  });

  it.each([
    [
      'amounts in another form',
      () => [
        child(Service, { spec: { ports: [{ port: 80 }] } }),
        child(Secret, { stringData: { a: 'b' } }),
        child(ConfigMap, {}),
      ],
      [],
    ],
    [
      'a value that the server drops',
      () => [deployment({ resources: { limits: { cpu: '0.5', memory: '1024Mi' } } })],
      ['patch deployments'],
    ],
  ])('cost no write while nothing changes, with %s', async (_, declare, afterRestart) => {
    await w.add();
    const first = await w.run(declaring(declare));
    await expect.poll(first.runs).toBeGreaterThan(1);
    expect(w.writes()).toHaveLength(declare().length);
    const before = first.runs();
    await w.edit({ spec: { size: 2 } });
    await expect.poll(first.runs).toBeGreaterThan(before);
    expect(w.writes()).toEqual([]);
    await first.stop();
    const second = await w.run(declaring(declare));
    await expect.poll(second.runs).toBeGreaterThan(0);
    expect(w.writes()).toEqual(afterRestart);
  });

  it("are mended after another's edit or deletion, and keep what others add", async () => {
    await w.add();
    await w.run(declaring(() => [child(ConfigMap, { data: { a: '1' } })]));
    await expect.poll(() => get(ConfigMap)).toBeDefined();
    const map = (await get(ConfigMap))!;
    await w.cluster.client.patch(ConfigMap, map, {
      metadata: { labels: null },
      data: { a: '2', theirs: '1' },
    });
    await expect
      .poll(() => get(ConfigMap))
      .toMatchObject({ data: { a: '1', theirs: '1' }, metadata: { labels: map.metadata.labels } });
    await w.cluster.client.delete(ConfigMap, map);
    await expect.poll(async () => (await get(ConfigMap))?.data).toEqual({ a: '1' });
  });

  it('are pruned only once their successors exist, and never after a throw', async () => {
    await w.add({ name: 'old' });
    const { output } = await w.run(
      declaring(({ name }) => {
        if (name === 'throw') throw new Error('cannot tell');
        return [child(ConfigMap, { metadata: { name: name as string } })];
      }),
    );
    await expect.poll(() => get(ConfigMap, 'old')).toBeDefined();
    for (const [name, error] of [
      ['throw', 'cannot tell'],
      ['Not_Valid', 'is invalid'],
    ]) {
      await w.edit({ spec: { name } });
      await expect.poll(output).toContain(error);
      expect(await get(ConfigMap, 'old')).toBeDefined();
    }
    await w.edit({ spec: { name: 'new' } });
    await expect.poll(() => get(ConfigMap, 'old')).toBeUndefined();
    expect(await get(ConfigMap, 'new')).toBeDefined();
  });

  it("leave another's object alone, and the other children go on", async () => {
    const theirs = await w.cluster.client.create(ConfigMap, {
      metadata: { namespace: w.namespace, name: 'w' },
      data: { a: 'theirs' },
    });
    await w.add();
    const { output } = await w.run(
      declaring(() => [child(ConfigMap, { data: { a: 'ours' } }), child(Secret, {})]),
    );
    await expect.poll(output).toContain('is not a child of this Widget');
    expect(await get(ConfigMap)).toEqual(theirs);
    expect(await get(Secret)).toBeDefined();
  });

  it('in other namespaces are pruned, and go with an owner that went while nothing ran', async () => {
    const [a, b] = [await w.cluster.createNamespace(), await w.cluster.createNamespace()];
    const setup = declaring(({ to }) =>
      (to as string[]).map((namespace) => child(Secret, { metadata: { namespace } })),
    );
    const owner = await w.add({ to: [a, b, w.namespace] });
    const first = await w.run(setup);
    await expect.poll(() => get(Secret, 'w', b)).toBeDefined();
    expect((await get(Secret, 'w', b))!.metadata.ownerReferences).toBeUndefined();
    await w.edit({ spec: { to: [a, w.namespace] } });
    await expect.poll(() => get(Secret, 'w', b)).toBeUndefined();
    await first.stop();
    await w.cluster.client.delete(Widget, owner);
    await w.run(setup);
    await expect.poll(() => get(Secret, 'w', a)).toBeUndefined();
    // That one is the garbage collector's, which knows whether the deletion orphans it.
    expect(await get(Secret)).toBeDefined();
  });

  it('stay when their owner only leaves the selection', async () => {
    const elsewhere = await w.cluster.createNamespace();
    await w.add();
    const { runs } = await w.run(({ cache }) =>
      reconcile(
        cache.of(Widget, {
          namespace: w.namespace,
          labelSelector: { matchExpressions: [{ key: 'out', operator: 'DoesNotExist' }] },
        }),
      ).children([Secret], () => [child(Secret, { metadata: { namespace: elsewhere } })]),
    );
    await expect.poll(runs).toBe(2);
    await w.edit({ metadata: { labels: { out: 'yes' } } });
    await expect.poll(runs).toBe(3);
    expect(await get(Secret, 'w', elsewhere)).toBeDefined();
  });

  it('of a kind that may be absent are left out, and of a kind that was not named are an error', async () => {
    const Monitor = defineKind({
      apiVersion: 'absent.example.com/v1',
      kind: 'Monitor',
      plural: 'monitors',
      namespaced: true,
    });
    await w.add();
    const { output } = await w.run((setup) =>
      reconcile(widgetsIn(setup)).children(
        [Secret],
        ({ spec }) => [
          child(Monitor, {}),
          child(Secret, {}),
          spec?.size === 2 && child(ConfigMap, {}),
        ],
        { ifServed: [Monitor] },
      ),
    );
    await expect.poll(() => get(Secret)).toBeDefined();
    await w.edit({ spec: { size: 2 } });
    await expect.poll(output).toContain('add ConfigMap to the kinds');
  });

  it('are made when their kind arrives, and are no error when it goes again', async () => {
    const Probe = defineKind({
      apiVersion: 'late.example.com/v1',
      kind: 'Probe',
      plural: 'probes',
      namespaced: true,
    });
    await w.add();
    const { clock } = await w.run((setup) =>
      reconcile(widgetsIn(setup))
        .children([], () => [child(Probe, {})], { ifServed: [Probe] })
        .status(),
    );
    const readyFor = async () => {
      const { status } = (await w.widget()) as { status?: { conditions?: Condition[] } };
      const ready = findCondition(status?.conditions, 'Ready');
      return ready?.status === 'True' && ready.observedGeneration;
    };
    await expect.poll(readyFor).toBe(1);
    await installWidgets(w.cluster, Probe);
    await expect.poll(() => (clock.advance(1000), get(Probe))).toBeDefined();

    await w.cluster.kubectl('delete', 'crd', 'probes.late.example.com');
    await w.edit({ spec: { size: 2 } });
    await expect.poll(() => (clock.advance(1000), readyFor())).toBe(2);
  });
});

describe('a managed status', () => {
  type Reported = {
    size?: number;
    observedGeneration?: number;
    conditions?: { type: string; status: string; reason: string }[];
  };
  const status = async () => (await w.widget())?.status as Reported | undefined;
  const ready = async () => findCondition((await status())?.conditions, 'Ready');

  it('follows the children, in a way that kubectl wait understands', async () => {
    await w.add();
    await w.run((setup) =>
      reconcile(widgetsIn(setup))
        .children([Deployment], () => [deployment()])
        .status((_, { children }) => ({
          size: children(Deployment)[0]?.status.availableReplicas ?? 0,
        })),
    );
    await expect.poll(status).toMatchObject({
      size: 0,
      observedGeneration: 1,
      conditions: [{ type: 'Ready', status: 'False', reason: 'ChildNotReady' }],
    });
    const counts = {
      observedGeneration: 1,
      replicas: 1,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    };
    await w.cluster.client.patch(
      Deployment,
      (await get(Deployment))!,
      { status: counts },
      { subresource: 'status' },
    );
    await w.cluster.kubectl('wait', '-n', w.namespace, 'widget/w', '--for=condition=Ready');
    expect(await status()).toMatchObject({ size: 1 });
  });

  it('is written once for a reconcile, also after a throw, and does not run it again', async () => {
    await w.add({ fails: true });
    const { runs, caughtUp } = await w.run(
      (setup) =>
        reconcile(widgetsIn(setup))
          .finalizer('example.com/a', () => undefined)
          .status()
          .with(({ spec }, context) => {
            context.setStatus({ size: 1 });
            context.setStatus({ size: 7 });
            if (spec?.fails)
              throw new ReconcileError('BadSize', 'make it smaller', { terminal: true });
            if (spec?.waits)
              waitsFor(context, { reason: 'Provisioning', message: 'the disk is being made' });
          }),
      new FakeClock(Date.now()),
    );
    await expect.poll(runs).toBe(1);
    expect(w.writes()).toEqual(['patch widgets', 'patch widgets status']);
    expect(await status()).toMatchObject({
      size: 7,
      conditions: [
        { type: 'Ready', status: 'False', reason: 'BadSize', message: 'make it smaller' },
        { type: 'Stalled', status: 'True' },
      ],
    });

    await w.edit({ spec: { fails: null, waits: true } });
    await expect.poll(status).toMatchObject({
      observedGeneration: 2,
      conditions: [{ reason: 'Provisioning', observedGeneration: 2 }],
    });
    await caughtUp();
    expect(runs()).toBe(2);
    await w.edit({ spec: { waits: null } });
    await expect.poll(ready).toMatchObject({ status: 'True' });
    await w.cluster.client.delete(Widget, (await w.widget())!);
    await expect.poll(w.widget).toBeUndefined();
  });

  it('keeps what was learnt through a conflict, and names the generation that it saw', async () => {
    await w.add();
    let release: (() => void) | undefined;
    await w.run((setup) =>
      reconcile(widgetsIn(setup))
        .status()
        .with(async ({ metadata }, { setStatus }) => {
          if (metadata.generation !== 1) return new Promise<void>((resolve) => (release = resolve));
          await w.edit({ spec: { size: 2 } });
          setStatus({ size: 42 });
          return undefined;
        }),
    );
    await expect.poll(() => release).toBeDefined();
    expect(await status()).toMatchObject({ size: 42, observedGeneration: 1 });
    release!();
    await expect.poll(status).toMatchObject({ size: 42, observedGeneration: 2 });
  });

  it('is put back when someone wipes it', async () => {
    await w.add();
    await w.run((setup) => reconcile(widgetsIn(setup)).status());
    await expect.poll(ready).toBeDefined();
    await w.cluster.client.patch(
      Widget,
      (await w.widget())!,
      { status: null },
      { subresource: 'status' },
    );
    await expect.poll(ready).toBeDefined();
  });
});
