import type { Controller } from '@outtree/controller-framework';
import { serviceCidr } from './service-cidr.js';

export const networkControllers: readonly Controller[] = [serviceCidr];
