import type { Controller } from '@outtree/controller-framework';
import { cronJob } from './cronjob/controller.js';
import { job } from './job/controller.js';
import { ttlAfterFinished } from './ttl-after-finished.js';

export const batchControllers: readonly Controller[] = [cronJob, job, ttlAfterFinished];
