// Up to v1beta1 a request has no `exactly` around its fields, and a device has `basic` around its own.
import type { ResourceClaim, ResourceSlice } from '../../kinds.js';

export type Device = NonNullable<ResourceSlice['spec']['devices']>[number];

export interface DeviceRequest {
  readonly deviceClassName?: string;
  readonly allocationMode?: string;
  readonly count?: number | bigint;
  readonly adminAccess?: boolean;
}

/** For each request, the alternatives of which one is granted. Most have just one. */
export function requestsIn({ devices }: ResourceClaim['spec']): (readonly DeviceRequest[])[] {
  return (devices?.requests ?? []).map(
    (request) => request.firstAvailable ?? [request.exactly ?? (request as DeviceRequest)],
  );
}

export function devicesIn({ spec }: ResourceSlice): Device[] {
  return (spec.devices ?? []).map((device: Device & { readonly basic?: Omit<Device, 'name'> }) =>
    device.basic ? { name: device.name, ...device.basic } : device,
  );
}
