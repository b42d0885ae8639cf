import { getOrCreate } from '@outtree/controller-framework';

/** How far a time zone's clocks are ahead of UTC at an instant, in milliseconds. */
export type Zone = (instant: number) => number;

const zones = new Map<string, Zone>();

/** An IANA name, or `Local` for this process's zone. Throws a `RangeError` for any other. */
export function zoneNamed(name: string): Zone {
  return getOrCreate(zones, name.toLowerCase(), () => {
    const format = offsetFormat(name);
    return (instant) => {
      const [, sign, hours = 0, minutes = 0] =
        /GMT([+-])(\d+):(\d+)/.exec(format.format(instant)) ?? [];
      return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
    };
  });
}

function offsetFormat(name: string): Intl.DateTimeFormat {
  try {
    const timeZone = name === 'Local' ? undefined : name || 'UTC';
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch (cause) {
    throw new RangeError(`${JSON.stringify(name)} is not a time zone such as Europe/Berlin`, {
      cause,
    });
  }
}

/** RFC 3339, as the zone's clocks show it. */
export function formatInZone(instant: number, zone: Zone): string {
  const offset = zone(instant);
  const hoursAndMinutes = new Date(Math.abs(offset)).toISOString().slice(11, 16);
  const suffix = offset === 0 ? 'Z' : (offset < 0 ? '-' : '+') + hoursAndMinutes;
  return new Date(instant + offset).toISOString().slice(0, 19) + suffix;
}
