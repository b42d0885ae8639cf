import type { Controller } from '@outtree/controller-framework';
import { nodeIpam } from './ipam/controller.js';

export const nodeControllers: readonly Controller[] = [nodeIpam];
