// Each name is both a `Kind` and the type of its objects.
export * from './cluster.js';
export * from './core.js';
export * from './devices.js';
export * from './gated.js';
export type * from './parts.js';
export type { ClusterScoped, Namespaced, Wire } from './wire.js';
export * from './workloads.js';
