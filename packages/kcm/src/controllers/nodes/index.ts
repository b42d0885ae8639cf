import type { Controller } from '@outtree/controller-framework';
import { nodeIpam } from './ipam/controller.js';
import { nodeLifecycle } from './lifecycle/controller.js';
import { nodeTtl } from './node-ttl.js';
import { podGarbageCollector } from './pod-garbage-collector.js';
import { taintEviction } from './eviction/controller.js';

export const nodeControllers: readonly Controller[] = [
  nodeIpam,
  nodeLifecycle,
  nodeTtl,
  podGarbageCollector,
  taintEviction,
];
