import type { KubeObject } from '../values/object.js';
import { defineKind, type Kind, pluralOf } from './kind.js';

function inScope(namespaced: boolean) {
  return <T extends KubeObject>(
    apiVersion: string,
    kind: string,
    plural = pluralOf(kind.toLowerCase()),
  ): Kind<T> => defineKind({ apiVersion, kind, plural, namespaced });
}

export const builtIn = { namespaced: inScope(true), clusterScoped: inScope(false) };
