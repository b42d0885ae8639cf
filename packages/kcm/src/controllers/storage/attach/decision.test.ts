import { describe, expect, it } from 'vitest';
import { CSI, IN_TREE, POLICY, site, type Sketch } from '../../../../test/sites.js';
import { attachmentName } from '../disks.js';
import { decide, holds, type Site, UNMOUNT_TIMEOUT_MS } from './decision.js';

const OTHER = 'kubernetes.io/csi/ebs.csi.aws.com^vol-2';
const ISCSI = 'kubernetes.io/iscsi/portal:iqn:0';

const stepOf = (sketch: Sketch, policy = POLICY) =>
  [...decide(CSI, [site(sketch)], policy).values()][0];
const attached = { attachment: 'attached', listed: CSI } as const;
const overdue = { ...attached, mounted: CSI, unwantedMs: UNMOUNT_TIMEOUT_MS };

describe('one Node', () => {
  it.each<[Sketch, string]>([
    [{ wanted: true }, 'attach'],
    [{ wanted: true, attachment: 'asked' }, 'none'],
    [{ wanted: true, attachment: 'attached' }, 'list'],
    [{ wanted: true, ...attached }, 'none'],
    [{ wanted: true, attachment: 'leaving', listed: CSI }, 'unlist'],
    [{ wanted: true, listed: CSI }, 'attach'],
    [{ wanted: true, node: 'unmanaged' }, 'none'],
    [{ wanted: true, attachment: 'attached', node: 'gone' }, 'none'],
    [{ wanted: true, listed: IN_TREE, mounted: IN_TREE }, 'none'],
    [{ wanted: true, listed: IN_TREE, isMigrated: false }, 'none'],
    [{ wanted: true, listed: IN_TREE }, 'attach'],
    [attached, 'detach'],
    [{ attachment: 'asked' }, 'detach'],
    [{ attachment: 'attached', node: 'gone', isMigrated: false }, 'detach'],
    [{ ...attached, node: 'unmanaged' }, 'none'],
    [{ ...attached, mounted: IN_TREE }, 'mounted'],
    [overdue, 'mounted'],
    [{ ...overdue, node: 'not-ready' }, 'detach'],
    [{ ...overdue, node: 'not-ready', unwantedMs: UNMOUNT_TIMEOUT_MS - 1 }, 'mounted'],
    [{ ...attached, mounted: CSI, node: 'out-of-service' }, 'detach'],
    [{ listed: IN_TREE }, 'stranded'],
    [{ listed: `${CSI} ${IN_TREE}` }, 'stranded'],
    [{ listed: IN_TREE, attachment: 'attached' }, 'detach'],
    [{ listed: CSI }, 'detach'],
    [{ listed: CSI, attachment: 'leaving' }, 'detach'],
    [{ attachment: 'leaving' }, 'none'],
    [{ listed: OTHER }, 'none'],
    [{ ...attached, mounted: OTHER }, 'detach'],
    [{ ...overdue, node: 'not-ready', unwantedMs: 359_000 }, 'mounted'],
    [{ wanted: true, node: 'gone' }, 'none'],
    [{ wanted: true, isMigrated: false }, 'attach'],
    [{ wanted: true, listed: CSI, isMigrated: false }, 'attach'],
    [{ wanted: true, listed: IN_TREE, mounted: CSI }, 'attach'],
    [{ wanted: true, listed: IN_TREE, mounted: `${CSI} ${IN_TREE}` }, 'none'],
  ])('%j: %s', (sketch, step) => {
    expect(stepOf(sketch)).toBe(step);
  });

  it('obeys the two flags that hold it back', () => {
    const policy = { mayForceDetach: false, verifies: false };
    expect(stepOf({ ...overdue, node: 'not-ready' }, policy)).toBe('mounted');
    expect(stepOf({ wanted: true, listed: CSI }, policy)).toBe('none');
    expect(stepOf({ wanted: true }, policy)).toBe('attach');
  });
});

describe('two Nodes', () => {
  const wanted = { wanted: true };
  const shared = { wanted: true, isMultiNode: true };
  const stepsOf = (disk: string, sites: Site[]) => {
    const steps = decide(disk, sites, POLICY);
    return sites.map((each) => steps.get(each));
  };

  it.each<[string, string, Sketch, Sketch, string[]]>([
    [
      'the older pod wins',
      CSI,
      { ...wanted, since: '2' },
      { ...wanted, since: '1' },
      ['blocked', 'attach'],
    ],
    ['a tie goes by name', CSI, wanted, wanted, ['attach', 'blocked']],
    ['detach comes first', CSI, wanted, attached, ['blocked', 'detach']],
    ['an entry alone holds the disk', CSI, wanted, { listed: CSI }, ['blocked', 'detach']],
    ['a Node that has let go is no obstacle', CSI, {}, wanted, ['none', 'attach']],
    ['a multi-node disk goes to both', CSI, shared, shared, ['attach', 'attach']],
    ['one single-node use restricts it', CSI, shared, wanted, ['attach', 'blocked']],
    [
      'what is attached is listed',
      CSI,
      { ...wanted, attachment: 'attached' },
      attached,
      ['list', 'detach'],
    ],
    ['a disk without a driver is listed once', ISCSI, wanted, wanted, ['list', 'blocked']],
    ['such a disk stays listed', ISCSI, wanted, { ...wanted, listed: ISCSI }, ['blocked', 'none']],
  ])('%s', (_, disk, a, b, steps) => {
    const sites = [site(a, 'a'), site(b, 'b')];
    expect(stepsOf(disk, sites)).toEqual(steps);
    expect(stepsOf(disk, sites.toReversed())).toEqual(steps.toReversed());
  });

  it('keeps a disk to one Node if any pod there asks for that', () => {
    const uses = [...site(shared).uses, ...site(wanted).uses];
    const sites = [{ ...site(shared), uses }, site(shared, 'b')];
    expect(stepsOf(CSI, sites)).toEqual(['attach', 'blocked']);
  });
});

it('never attaches a single-node volume twice, in any state of two Nodes', () => {
  const sketches = [true, false].flatMap((wanted) =>
    ([undefined, 'asked', 'attached', 'leaving'] as const).flatMap((attachment) =>
      [undefined, CSI, IN_TREE].flatMap((listed) =>
        ([undefined, 'gone', 'unmanaged'] as const).map((node) => ({
          wanted,
          attachment,
          listed,
          node,
        })),
      ),
    ),
  );
  const doubled = sketches.flatMap((a) =>
    sketches.filter((b) => {
      const steps = [...decide(CSI, [site(a, 'a'), site(b, 'b')], POLICY)];
      const having = steps.filter(([each, step]) => step === 'attach' || holds(CSI, each));
      return having.length > 1 && steps.some(([, step]) => step === 'attach');
    }),
  );
  expect(doubled).toEqual([]);
});

it('names a VolumeAttachment by the hash of handle, driver and Node', () => {
  expect(attachmentName({ handle: 'a', driver: 'b' }, 'c')).toBe(
    'csi-ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad',
  );
});
