// Programs, controllers and flags
export { defineCommand, outputFlags, planCommand } from './program/command.js';
export type { Command, Invocation } from './program/command.js';
export { explainCommand } from './program/explain-command.js';
export { defineExplainer } from './manager/explainer.js';
export type { Explainer, Finding, Inquiry } from './manager/explainer.js';
export { defineController, skip } from './manager/controller.js';
export type { Controller, Setup, SetupResult } from './manager/controller.js';
export type { FeatureGates, Gate, GateTable } from './manager/gates.js';
export { formatPlan, planExitCode } from './program/plan-report.js';
export type { Plan, PlanNote } from './manager/plan.js';
export { defineOperator } from './program/operator.js';
export type { OperatorDefinition } from './program/operator.js';
export { allow } from './manager/right.js';
export type { Right } from './manager/right.js';
export { defineProgram } from './program/program.js';
export type { Preparation, Program } from './program/program.js';
export { main, runProgram } from './program/run.js';
export type { RunOptions } from './program/run.js';
export { flag } from './flags/flag.js';
export type { Flag, FlagSet, ValuesOf } from './flags/flag.js';

// Loops
export { remainingWait } from './runtime/context.js';
export type { Context } from './runtime/context.js';
export type { Events, EventTarget } from './runtime/events.js';
export { addFinalizer, removeFinalizer } from './runtime/finalizers.js';
export type { Loop } from './runtime/loop.js';
export { ReconcileError, requeueAfter, requeueAt } from './runtime/outcome.js';
export type { Outcome } from './runtime/outcome.js';
export { claimChildren, controlledBy, controllerIn, controllerKey } from './runtime/ownership.js';
export type { Claim } from './runtime/ownership.js';
export type { Queue } from './runtime/queue.js';
export { waitsFor } from './runtime/waits.js';
export type { Wait } from './runtime/waits.js';
export {
  changed,
  every,
  generationChanged,
  labelsChanged,
  reconcile,
  reconcileKeys,
} from './runtime/reconcile.js';
export type { KeyLoopBuilder, UpdateFilter } from './runtime/key-loop-builder.js';
export type { LoopBuilder } from './runtime/loop-builder.js';
export { child } from './runtime/child.js';
export type { Child } from './runtime/child.js';
export type { HasChildren } from './runtime/children.js';
export type { HasStatus, StatusFields } from './runtime/managed-status.js';

// Webhooks
export { mutationWebhook, validationWebhook } from './webhooks/admission.js';
export type { Editable, Verdict } from './webhooks/admission.js';
export { conversionWebhook } from './webhooks/conversion.js';
export type { Converted, Spoke } from './webhooks/conversion.js';
export type { Admission, AdmissionOptions, Webhook } from './webhooks/webhook.js';

// Reading and writing
export type { Cache, OptionalStore } from './cache/cache.js';
export type { Index, Store } from './cache/store.js';
export type { ApplyOptions, Client, DeleteOptions, PatchOptions } from './client/client.js';
export { discover } from './client/discovery.js';
export type { Discovery, ServedKind } from './client/discovery.js';
export {
  ApiError,
  hasCause,
  ignoring,
  isAlreadyExists,
  isConflict,
  isForbidden,
  isInvalid,
  isNamespaceGone,
  isNotFound,
  isOutcomeUnknown,
} from './client/errors.js';
export type { Selection } from './client/paths.js';
export { RateLimiter } from './client/rate-limiter.js';
export type { Reader } from './client/reader.js';
export type { Change, Hold, Premise, Why } from './client/writes.js';
export { stillCurrent, stillUnchanged } from './changes/premises.js';
export { defineKind, groupOf, resourceName } from './kinds/kind.js';
export type { Draft, Kind, ObjectOf, Projection, Whole, WrittenAs } from './kinds/kind.js';
export type { KindNamed, Named, Target } from './kinds/named.js';

// Custom resources
export type { CrdManifest } from './resources/crd.js';
export type { ResourceDefinition, VersionDefinition } from './resources/definition.js';
export { defineResource } from './resources/resource.js';
export type { Resource } from './resources/resource.js';
export type { FieldProblem } from './resources/validation.js';

// Values
export { Cidr } from './values/cidr.js';
export type { IpFamily } from './values/cidr.js';
export { compareText, isEqual, isEquivalent } from './values/compare.js';
export {
  findCondition,
  isConditionTrue,
  withCondition,
  withoutCondition,
} from './values/condition.js';
export { formatDuration, parseDuration } from './values/duration.js';
export { isRecord, parseJson } from './values/json.js';
export { RawJson, stringifyJson } from './values/stringify.js';
export { getOrCreate, groupBy, lookup } from './values/maps.js';
export type { StringMap } from './values/maps.js';
export { mergePatchBetween } from './values/merge-patch.js';
export type { MergePatch } from './values/merge-patch.js';
export {
  annotationOf,
  controllerOf,
  hasFinalizer,
  isDeleting,
  keyOf,
  labelOf,
  splitKey,
} from './values/object.js';
export type {
  KubeObject,
  NamespacedObject,
  ObjectMeta,
  ObjectName,
  OwnerReference,
} from './values/object.js';
export { Quantity } from './values/quantity.js';
export { formatSelector, matchesSelector, parseSelector } from './values/selector.js';
export type { LabelSelector, Requirement } from './values/selector.js';
export { microTimestamp, timestamp } from './values/time.js';

// Time, errors, logs and metrics
export { backoffDelay } from './support/backoff.js';
export type { Backoff } from './support/backoff.js';
export { Clock, systemClock } from './support/clock.js';
export { mapConcurrently, tryEach } from './support/concurrency.js';
export { isHeld, messageOf, UsageError } from './support/errors.js';
export type { Logger } from './support/logger.js';
export { exponentialBuckets } from './support/metrics.js';
export type { Metrics } from './support/metrics.js';
export { withTimeout } from './support/signals.js';

export {
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  componentFlags,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  reportKubernetesVersion,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  kubernetesGates,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  formatReference,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  readCertificates,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  readPemFile,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  RecentMap,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  readTextFile,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  parseYaml,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  readYamlMapping,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  yamlProblem,
  /** @deprecated Import it from `@outtree/controller-framework/component`. */
  stringifyLikeGo,
} from './component.js';
