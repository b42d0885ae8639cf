import {
  type Controller,
  defineController,
  flag,
  ignoring,
  isHeld,
  reconcileKeys,
  requeueAfter,
  tryEach,
  waitsFor,
} from '@outtree/controller-framework';
import { NoticeBoard } from '../notices.js';
import { carryOut } from './actions.js';
import { decide, holds, type Site, UNMOUNT_TIMEOUT_MS } from './decision.js';
import { explain } from './explanations.js';
import { countForcedDetaches, countVolumes, type Tally, timeOperations } from './metrics.js';
import { Survey } from './survey.js';
import { unsupportedLoop } from './unsupported-loop.js';
import { diskWaits } from './waits.js';

/** What the last reconcile of a disk found. */
interface Sighting extends Tally {
  /** By Node. A new leader starts these clocks again. */
  readonly unwantedSince: ReadonlyMap<string, number>;
}

export const attachDetach: Controller = defineController({
  name: 'persistentvolume-attach-detach-controller',
  aliases: ['attachdetach'],
  summary: 'Attaches volumes to the Nodes of their pods, and detaches them afterwards.',
  serviceAccount: 'attachdetach-controller',
  eventSource: 'attachdetach-controller',
  removals: {
    VolumeUnused:
      'The VolumeAttachment of a volume that no pod on its Node wants, and that is unmounted.',
    ForcedDetach:
      'The VolumeAttachment of an unwanted volume that a failed Node still reports as mounted.',
  },
  flags: {
    'attach-detach-reconcile-sync-period': flag.ignored(
      flag.duration('1m0s', 'A lost attachment is noticed at once, by a watch.', { min: 1000 }),
    ),
    'disable-attach-detach-reconcile-sync': flag.boolean(
      false,
      'Do not attach a volume again when its VolumeAttachment is lost.',
    ),
    'disable-force-detach-on-timeout': flag.boolean(
      false,
      'Never detach a mounted volume from a Node that is not ready, unless it is tainted out-of-service.',
    ),
  },
  setup({ cache, clock, flags, metrics }) {
    const policy = {
      mayForceDetach: !flags['disable-force-detach-on-timeout'],
      verifies: !flags['disable-attach-detach-reconcile-sync'],
    };
    const survey = new Survey(cache);
    const board = new NoticeBoard();
    const sightings = new Map<string, Sighting>();
    countVolumes(sightings, metrics);
    const countForced = countForcedDetaches(metrics);

    const sitesOf = (diskName: string, now: number): Site[] => {
      const earlier = sightings.get(diskName)?.unwantedSince;
      const sites = survey.sitesOf(diskName).map((site) => ({
        ...site,
        unwantedMs: now - (earlier?.get(site.nodeName) ?? now),
      }));
      const unwanted = sites.filter(({ uses }) => uses.length === 0);
      sightings.set(diskName, {
        usesByNode: new Map(
          sites.flatMap(({ nodeName, uses }) => (uses.length > 0 ? [[nodeName, uses.length]] : [])),
        ),
        held: sites.filter((site) => holds(diskName, site)).length,
        unwantedSince: new Map(unwanted.map((site) => [site.nodeName, now - site.unwantedMs])),
      });
      if (sites.length === 0) sightings.delete(diskName);
      return sites;
    };

    // The key is the disk, so no two operations on one disk ever overlap.
    const disks = survey
      .watchedBy(survey.explainedBy(reconcileKeys()))
      .onChange(survey.attachments, timeOperations(survey, metrics, clock))
      .named('attachdetach')
      .workers(10)
      .backoff({ initialMs: 500, maxMs: 122_000 })
      .withKey(async (diskName, context) => {
        const steps = decide(diskName, sitesOf(diskName, context.clock.monotonic()), policy);
        const repeat = board.show(diskName, explain(diskName, steps), context);
        waitsFor(
          context,
          diskWaits(diskName, steps, () => survey.volumesAndClaimsOf(diskName)),
        );
        await tryEach([...steps], 1, ([site, step]) =>
          carryOut(diskName, site, step, policy, context, countForced).catch(ignoring(isHeld)),
        );
        const timeouts = [...steps]
          .filter(([site, step]) => step === 'mounted' && site.unwantedMs < UNMOUNT_TIMEOUT_MS)
          .map(([site]) => UNMOUNT_TIMEOUT_MS - site.unwantedMs);
        return timeouts.length > 0 ? requeueAfter(Math.min(...timeouts)) : repeat;
      });
    return [disks, unsupportedLoop(survey)];
  },
});
