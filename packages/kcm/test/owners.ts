import { defineKind } from '@outtree/controller-framework';
import { sample } from './samples.js';

export function served(apiVersion: string, kind: string, more = {}) {
  const plural = `${kind.toLowerCase()}s`;
  const defined = defineKind({ apiVersion, kind, plural, namespaced: kind !== 'Node' });
  return { ...defined, verbs: ['delete', 'list', 'watch'], preferred: true, ...more };
}

export const KINDS = [served('v1', 'Pod'), served('v1', 'Node'), served('batch/v1', 'Job')];

export const job = (metadata = {}) =>
  sample('job', metadata, { apiVersion: 'batch/v1', kind: 'Job' });
export const node = () =>
  sample('node', { namespace: undefined }, { apiVersion: 'v1', kind: 'Node' });
export const pod = (ownerReferences?: object[], metadata = {}) =>
  sample('pod', { ownerReferences, ...metadata }, { apiVersion: 'v1', kind: 'Pod' });

export const TO_JOB = { apiVersion: 'batch/v1', kind: 'Job', name: 'job', uid: 'job' };
export const TO_NODE = { apiVersion: 'v1', kind: 'Node', name: 'node', uid: 'node' };
