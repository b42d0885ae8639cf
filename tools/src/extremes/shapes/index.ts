import type { Shape } from '../shape.js';
import { accessShapes } from './access.js';
import { batchShapes } from './batch.js';
import { metadataShapes } from './metadata.js';
import { networkShapes } from './network.js';
import { podShapes } from './pods.js';
import { storageShapes } from './storage.js';
import { workloadShapes } from './workloads.js';

/** A seed picks one of these, in turn. */
export const SHAPES: readonly Shape[] = [
  ...accessShapes,
  ...batchShapes,
  ...networkShapes,
  ...podShapes,
  ...storageShapes,
  ...workloadShapes,
  ...metadataShapes,
];
