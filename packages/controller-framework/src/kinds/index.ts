// Each name is both a `Kind` and the type of its objects.
export * from './access.js';
export * from './cluster.js';
export * from './core.js';
export * from './devices.js';
export * from './extensions.js';
export * from './gated.js';
export * from './networking.js';
export type * from './parts.js';
export * from './storage.js';
export type { ClusterScoped, Namespaced, Wire } from './wire.js';
export * from './workloads.js';
