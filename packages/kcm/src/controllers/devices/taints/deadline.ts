import type { DeviceClass, DeviceTaintRule, ResourceClaim, ResourceSlice } from '../../../kinds.js';
import { compareInt64 } from '../../../numbers.js';
import { tolerates } from '../../../pods/tolerations.js';
import { type Device, devicesIn } from '../shapes.js';

type Taint = DeviceTaintRule['spec']['taint'];
type Allocation = NonNullable<ResourceClaim['status']['allocation']>;
export type Allocated = NonNullable<NonNullable<Allocation['devices']>['results']>[number];

export interface TaintSources {
  readonly slicesOf: (poolKey: string) => readonly ResourceSlice[];
  readonly rules: readonly DeviceTaintRule[];
  readonly classes: readonly DeviceClass[];
  /** Whether a rule also taints a device that is in no ResourceSlice. */
  readonly rulesStandAlone: boolean;
  /** Whether a rule's CEL expression is true of a device. */
  readonly selects: (
    expression: string,
    driver: string,
    device: Device,
    rule: DeviceTaintRule,
  ) => boolean;
}

interface Deadline {
  readonly at: number;
  readonly message: string;
}

export function poolKeyOf({ driver, pool }: Pick<Allocated, 'driver' | 'pool'>): string {
  return `${driver}/${pool}`;
}

export function slicePoolKey({ spec }: ResourceSlice): string {
  return poolKeyOf({ driver: spec.driver, pool: spec.pool.name });
}

export function allocatedTo({ status }: ResourceClaim): readonly Allocated[] {
  return status.allocation?.devices?.results ?? [];
}

/** When the first NoExecute taint on these devices stops being tolerated, if one ever does. */
export function deadlineOf(
  devices: readonly Allocated[],
  sources: TaintSources,
): Deadline | undefined {
  return devices
    .flatMap((allocated) =>
      taintsOn(allocated, sources).map((taint) => ({
        // Stryker disable next-line StringLiteral: any text that is no date gives NaN
        at: Date.parse(taint.timeAdded ?? '') + toleratedMs(taint, allocated),
        message: `Device ${poolKeyOf(allocated)}/${allocated.device} has the taint ${taint.key}`,
      })),
    )
    .filter(({ at }) => Number.isFinite(at))
    .sort((a, b) => a.at - b.at)[0];
}

/** Whether the rule evicts a user of these devices sooner or later, if its effect is NoExecute. */
export function threatens(
  rule: DeviceTaintRule,
  devices: readonly Allocated[],
  sources: TaintSources,
): boolean {
  const taint = { ...rule.spec.taint, effect: 'NoExecute' };
  return devices.some(
    (allocated) =>
      toleratedMs(taint, allocated) < Infinity &&
      applies(rule, allocated, publishedAs(allocated, sources), sources),
  );
}

/** The devices of a pool's newest generation. */
export function publishedIn(slices: readonly ResourceSlice[]): Device[] {
  const newest = slices
    .map(({ spec }) => spec.pool.generation)
    .sort(compareInt64)
    .at(-1);
  return slices.filter(({ spec }) => spec.pool.generation === newest).flatMap(devicesIn);
}

function toleratedMs(taint: Taint, { tolerations = [] }: Allocated): number {
  const seconds = tolerations
    .filter((toleration) => tolerates(toleration, taint))
    .map(({ effect, tolerationSeconds }) => Number((effect && tolerationSeconds) ?? Infinity));
  if (seconds.includes(Infinity)) return Infinity;
  return seconds.length === 0 ? 0 : Math.max(Math.min(...seconds), 0) * 1000;
}

function publishedAs(allocated: Allocated, { slicesOf }: TaintSources): Device | undefined {
  return publishedIn(slicesOf(poolKeyOf(allocated))).find(({ name }) => name === allocated.device);
}

/** `None`, and any effect that a later release adds, evicts nothing. */
function taintsOn(allocated: Allocated, sources: TaintSources): Taint[] {
  const device = publishedAs(allocated, sources);
  const evicts = ({ effect }: Taint): boolean => effect === 'NoExecute';
  const ruled = sources.rules
    .filter((rule) => evicts(rule.spec.taint) && applies(rule, allocated, device, sources))
    .map(({ spec }) => spec.taint);
  return device?.taints?.filter(evicts).concat(ruled) ?? ruled;
}

/** `device` is absent if no ResourceSlice has it. */
export function applies(
  rule: DeviceTaintRule,
  place: Pick<Allocated, 'driver' | 'pool' | 'device'>,
  device: Device | undefined,
  { classes, selects, rulesStandAlone }: TaintSources,
): boolean {
  const selector = rule.spec.deviceSelector;
  if (!selector || !(device ?? rulesStandAlone)) return false;
  const { deviceClassName, selectors = [] } = selector;
  const deviceClass = classes.find(({ metadata }) => metadata.name === deviceClassName);
  return (
    (['driver', 'pool', 'device'] as const).every(
      (field) => (selector[field] ?? place[field]) === place[field],
    ) &&
    (deviceClassName === undefined || deviceClass !== undefined) &&
    [...(deviceClass?.spec.selectors ?? []), ...selectors].every(
      ({ cel }) => cel && device && selects(cel.expression, place.driver, device, rule),
    )
  );
}
