import assert from 'node:assert/strict';
import type { Volume } from '../capabilities/volumes.js';
import { VolumeNotFoundError } from '../errors.js';
import type { CloudNode } from '../objects.js';
import { Labels } from '../well-known.js';
import { changeRules, readRules } from './calls.js';
import { only, type Rule, rulesOf } from './rule.js';
import { given, type Request, type Trial } from './trial.js';

const SIZE_GIB = 10;

function creating(trial: Trial, name = 'data'): Request<Volume> {
  const request = { name, sizeGiB: SIZE_GIB, zone: trial.cloud.zone };
  return (call) => trial.use('volumes').create(request, call);
}

export async function createVolume(trial: Trial, name?: string): Promise<string> {
  return (await trial.complete(creating(trial, name))).id;
}

function attach(trial: Trial, id: string, node: CloudNode): Promise<string> {
  return trial.complete((call) => trial.use('volumes').attach(id, node, call));
}

export const volumeRules: Rule[] = [
  ...rulesOf(['volumes'], {
    async 'create makes what was asked for, once for each name'(trial) {
      const id = await createVolume(trial);
      const { sizeGiB, zone, attachments } = await trial.use('volumes').describe(id, trial.call);
      assert.deepEqual([sizeGiB, zone, attachments], [SIZE_GIB, trial.cloud.zone, []]);
      assert.equal(await createVolume(trial), id);
      assert.notEqual(await createVolume(trial, 'other'), id);
    },

    async 'attach gives each volume a device of its own'(trial) {
      const node = await trial.cloud.startMachine();
      const ids = [await createVolume(trial), await createVolume(trial, 'other')];
      const devices = await Promise.all(ids.map((id) => attach(trial, id, node)));
      assert.notEqual(devices[0], devices[1]);
      for (const [index, id] of ids.entries()) {
        assert.deepEqual((await trial.use('volumes').describe(id, trial.call)).attachments, [
          { providerID: node.spec?.providerID, device: devices[index], state: 'attached' },
        ]);
      }
    },

    async 'a volume is never taken from its machine for another Node'(trial) {
      const [volumes, id] = [trial.use('volumes'), await createVolume(trial)];
      await attach(trial, id, await trial.cloud.startMachine());
      const other = await trial.cloud.startMachine();
      await trial.expectNoEffect(async () => {
        await assert.rejects(volumes.attach(id, other, trial.call));
        await volumes.detach(id, other, trial.call);
      }, 'the attachment changed');
    },

    async 'attach again gives the same device, and detach and delete take only the given volume'(
      trial,
    ) {
      const [volumes, node] = [trial.use('volumes'), await trial.cloud.startMachine()];
      const kept = await createVolume(trial);
      const device = await attach(trial, kept, node);
      await trial.expectNoEffect(async () => {
        const id = await createVolume(trial, 'data-2');
        await attach(trial, id, node);
        assert.equal(await attach(trial, kept, node), device);
        await trial.complete((call) => volumes.detach(id, node, call));
        assert.deepEqual((await volumes.describe(id, trial.readingCall)).attachments, []);
        await trial.complete((call) => volumes.delete(id, call));
      }, 'the other volume was harmed');
    },

    async 'resize grows a volume, and never shrinks it'(trial) {
      const [volumes, id] = [trial.use('volumes'), await createVolume(trial)];
      const grown = await trial.complete((call) => volumes.resize(id, 2 * SIZE_GIB, call));
      assert.ok(grown >= 2 * SIZE_GIB, `it grew to only ${grown} GiB`);
      assert.equal(await volumes.resize(id, 1, trial.call), grown);
      assert.equal((await volumes.describe(id, trial.call)).sizeGiB, grown);
    },

    async 'labels give the zone'(trial) {
      const labels = await trial.use('volumes').labels(await createVolume(trial), trial.call);
      assert.equal(labels[Labels.zone], trial.cloud.zone);
    },

    async 'a deleted volume is not found'(trial) {
      const [volumes, id] = [trial.use('volumes'), await createVolume(trial)];
      const [node, { call }] = [await trial.cloud.startMachine(), trial];
      await trial.complete(() => volumes.delete(id, call));
      await assert.rejects(volumes.describe(id, call), VolumeNotFoundError);
      await assert.rejects(volumes.labels(id, call), VolumeNotFoundError);
      await assert.rejects(volumes.resize(id, 2 * SIZE_GIB, call), VolumeNotFoundError);
      await assert.rejects(volumes.attach(id, node, call), VolumeNotFoundError);
    },
  }),
  ...only(
    { hook: 'startMachineElsewhere' },
    rulesOf(['volumes'], {
      async 'a volume is made, and labelled, in the zone that was asked for'(trial) {
        const [{ zone }, volumes] = [
          given(await trial.cloud.startMachineElsewhere?.()),
          trial.use('volumes'),
        ];
        const { id } = await trial.complete((call) =>
          volumes.create({ name: 'data', sizeGiB: SIZE_GIB, zone }, call),
        );
        assert.equal((await volumes.describe(id, trial.readingCall)).zone, zone);
        assert.equal((await volumes.labels(id, trial.readingCall))[Labels.zone], zone);
      },
    }),
  ),
  ...only(
    { hook: 'describeMachine' },
    rulesOf(['volumes'], {
      async 'labels give the region'(trial) {
        const { region } = given(
          await trial.cloud.describeMachine?.(await trial.cloud.startMachine()),
        );
        const labels = await trial
          .use('volumes')
          .labels(await createVolume(trial), trial.readingCall);
        assert.equal(labels[Labels.region], region ?? labels[Labels.region]);
      },
    }),
  ),
  ...(['describe', 'labels'] as const).flatMap((method) =>
    readRules('volumes', method, async (trial) => {
      const id = await createVolume(trial);
      return (call) => trial.use('volumes')[method](id, call);
    }),
  ),
  ...changeRules('volumes', 'create', (trial) => Promise.resolve(creating(trial))),
  ...(['attach', 'detach'] as const).flatMap((method) =>
    changeRules('volumes', method, async (trial) => {
      const [id, node] = [await createVolume(trial), await trial.cloud.startMachine()];
      if (method === 'detach') await attach(trial, id, node);
      return (call) => trial.use('volumes')[method](id, node, call);
    }),
  ),
  ...changeRules('volumes', 'resize', async (trial) => {
    const id = await createVolume(trial);
    return (call) => trial.use('volumes').resize(id, 2 * SIZE_GIB, call);
  }),
  ...changeRules('volumes', 'delete', async (trial) => {
    const id = await createVolume(trial);
    return (call) => trial.use('volumes').delete(id, call);
  }),
];
