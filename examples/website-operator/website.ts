import { defineKind, type NamespacedObject } from '@outtree/controller-framework';

export interface Website extends NamespacedObject {
  readonly spec: { readonly image: string; readonly replicas?: number };
  readonly status?: { readonly readyReplicas: number };
}

export const Website = defineKind<Website>({
  apiVersion: 'example.com/v1',
  kind: 'Website',
  plural: 'websites',
  namespaced: true,
});
