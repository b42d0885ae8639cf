import type { Controller } from '@outtree/controller-framework';
import { disruption } from './disruption/controller.js';

export const policyControllers: readonly Controller[] = [disruption];
