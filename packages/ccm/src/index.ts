export { callFor } from './cloud.js';
export type { Cloud, CloudController } from './cloud.js';
export { cloudControllerManager } from './program.js';
export type { CloudManagerOptions } from './program.js';
