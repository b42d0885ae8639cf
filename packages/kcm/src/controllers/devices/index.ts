import type { Controller } from '@outtree/controller-framework';
import { resourceClaims } from './claims/controller.js';
import { deviceTaintEviction } from './taints/controller.js';

export const deviceControllers: readonly Controller[] = [deviceTaintEviction, resourceClaims];
