import type { Controller } from '@outtree/controller-framework';
import { attachDetach } from './attach/controller.js';
import { binder } from './binder/controller.js';
import { claimProtection } from './claim-protection.js';
import { ephemeralVolume } from './ephemeral-volume.js';
import { expander } from './expander.js';
import { selinuxWarning } from './selinux/controller.js';
import { attributesClassProtection, volumeProtection } from './volume-protection.js';

export const storageControllers: readonly Controller[] = [
  attachDetach,
  attributesClassProtection,
  binder,
  claimProtection,
  ephemeralVolume,
  expander,
  selinuxWarning,
  volumeProtection,
];
