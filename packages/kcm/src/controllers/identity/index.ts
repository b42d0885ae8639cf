import type { Controller } from '@outtree/controller-framework';
import { defaultServiceAccount } from './default-service-account.js';
import { rootCaPublisher } from './root-ca-publisher.js';

export const identityControllers: readonly Controller[] = [defaultServiceAccount, rootCaPublisher];
