export { freePort, startProcess } from './process.js';
export type { ProcessOptions, RunningProcess } from './process.js';
export { findProgram, pinnedProgram } from './programs.js';
export { waitFor } from './wait-for.js';
export type { WaitOptions } from './wait-for.js';
