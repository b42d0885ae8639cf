import { defineKind, type Kind, type KubeObject } from '@outtree/controller-framework';

export interface ResourceRule {
  readonly apiGroups?: readonly string[];
  readonly apiVersions?: readonly string[];
  readonly resources?: readonly string[];
}

export interface PolicySpec {
  readonly matchConstraints?: { readonly resourceRules?: readonly ResourceRule[] };
  readonly paramKind?: { readonly apiVersion?: string; readonly kind?: string };
  readonly variables?: readonly { readonly name: string; readonly expression: string }[];
  readonly validations?: readonly {
    readonly expression: string;
    readonly messageExpression?: string;
  }[];
}

export interface ExpressionWarning {
  readonly fieldRef: string;
  readonly warning: string;
}

export interface ValidatingAdmissionPolicy extends KubeObject {
  readonly spec?: PolicySpec;
  readonly status?: {
    readonly observedGeneration?: number;
    readonly typeChecking?: { readonly expressionWarnings?: readonly ExpressionWarning[] };
  };
}

export const ValidatingAdmissionPolicy: Kind<ValidatingAdmissionPolicy> = defineKind({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
  namespaced: false,
});
