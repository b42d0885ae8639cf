import { invalid } from './shape.js';

const ZONE = /^([a-z]+(?:-[a-z]+){1,2}-\d+)(?:[a-z]|(?:-[a-z\d]+){2,4})$/;

/** The region of an Availability, Local or Wavelength Zone. `field` is for the error. */
export function regionOfZone(zone: string, field = 'zone'): string {
  const region = ZONE.exec(zone)?.[1];
  if (region) return region;
  throw invalid(field, `${JSON.stringify(zone)} is not the name of a zone, such as us-east-1a`);
}
