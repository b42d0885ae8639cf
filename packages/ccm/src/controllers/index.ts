import type { CloudController } from '../cloud.js';
import { releases } from '../releases.js';
import { cloudNode } from './nodes/cloud-node.js';
import { cloudNodeLifecycle } from './nodes/lifecycle.js';
import { tagging } from './nodes/tagging.js';
import { nodeRoutes } from './routes/controller.js';
import { serviceLoadBalancers } from './services/controller.js';
import { volumeLabels } from './volumes/labels.js';

export const controllers: readonly CloudController[] = [
  cloudNode,
  cloudNodeLifecycle,
  nodeRoutes,
  serviceLoadBalancers,
  tagging,
  volumeLabels,
].map((controller) => ({ ...controller, releases }));
