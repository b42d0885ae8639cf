import type { Explainer } from '@outtree/controller-framework';
import type { Cloud } from '../cloud.js';
import { nodeInitialisation } from './initialisation.js';
import { nodeHealth, serviceHealth } from './health.js';
import { routesOff } from './routes.js';
import { serviceStanding } from './standing.js';

/** What `explain` says beside the reconciles, whichever controllers are selected. */
export const explainers: readonly Explainer<Cloud>[] = [
  serviceStanding,
  serviceHealth,
  nodeInitialisation,
  routesOff,
  nodeHealth,
];
