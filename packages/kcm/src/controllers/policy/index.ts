import type { Controller } from '@outtree/controller-framework';
import { admissionPolicyStatus } from './admission/controller.js';
import { disruption } from './disruption/controller.js';

export const policyControllers: readonly Controller[] = [admissionPolicyStatus, disruption];
