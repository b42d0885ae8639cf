export const BIND_COMPLETED = 'pv.kubernetes.io/bind-completed';
export const BOUND_BY_CONTROLLER = 'pv.kubernetes.io/bound-by-controller';
export const SELECTED_NODE = 'volume.kubernetes.io/selected-node';
/** It wins over `spec.storageClassName`. */
export const BETA_CLASS = 'volume.beta.kubernetes.io/storage-class';
export const DEFAULT_CLASS_MARKS: readonly string[] = [
  'storageclass.kubernetes.io/is-default-class',
  'storageclass.beta.kubernetes.io/is-default-class',
];
export const IN_TREE_FINALIZER = 'kubernetes.io/pv-controller';
