import type { Controller } from '@outtree/controller-framework';
import { endpoints } from './endpoints/controller.js';
import { serviceCidr } from './service-cidr.js';
import { endpointSlice } from './slices/controller.js';
import { endpointSliceMirroring } from './slices/mirroring.js';

export const networkControllers: readonly Controller[] = [
  endpoints,
  endpointSlice,
  endpointSliceMirroring,
  serviceCidr,
];
