// No change reaches Kubernetes or AWS but through the gate.
import { defineConfig } from 'eslint/config';

const TESTS = '**/*.test.ts';

/** @param {string} message @param {string[]} selectors */
const refuse = (message, ...selectors) => selectors.map((selector) => ({ selector, message }));

const REMOVAL = 'CallExpression[callee.property.name=/^(delete|deleteCollection)$/]';
const inControllers = [
  ...refuse(
    'Give the removal a reason, with client.because.',
    `${REMOVAL}[callee.object.name=/^client$/]`,
    `${REMOVAL}[callee.object.property.name=/^client$/]`,
  ),
  ...refuse(
    "Requests go through the reconcile's client.",
    'ImportDeclaration[importKind="value"][source.value=/^(node:(https?|http2|tls|child_process)|@kubernetes.client-node|@outtree.controller-framework.testing)$/]',
    'CallExpression[callee.name="fetch"]',
  ),
];
const ownSink = refuse(
  'Only the gate knows whether this is a plan.',
  'MemberExpression[property.name="planning"]',
  'ObjectPattern > Property[key.name="planning"]',
  'CallExpression[callee.name="createCall"]',
);

export const gateRules = defineConfig(
  {
    files: ['packages/{kcm,ccm}/src/**'],
    ignores: [TESTS, 'packages/kcm/src/testing.ts'],
    rules: { 'no-restricted-syntax': ['error', ...inControllers, ...ownSink] },
  },
  {
    // They make a provider's `Call`: on the gate, or one that lets no change through.
    files: ['packages/ccm/src/{cloud,commands/plan}.ts'],
    rules: { 'no-restricted-syntax': ['error', ...inControllers] },
  },
  {
    files: ['packages/controller-framework/src/**'],
    ignores: [
      TESTS,
      'packages/controller-framework/src/{client,testing}/**',
      // Where the gate is put in, and dry runs.
      'packages/controller-framework/src/{runtime/host,program/session,changes/plan-sink}.ts',
      // The Lease, events and reviews.
      'packages/controller-framework/src/{election/*,changes/releases,runtime/event-recorder}.ts',
      'packages/controller-framework/src/{changes/rights,program/doctor/access,serving/server}.ts',
    ],
    rules: {
      'no-restricted-syntax': [
        'error',
        ...refuse(
          'This write would not pass the gate.',
          'NewExpression[callee.name="Client"]',
          'CallExpression[callee.name=/^send(Write|CollectionDelete)$/]',
          'Property[key.name="method"][value.value=/^(POST|PUT|PATCH|DELETE)$/]',
        ),
      ],
    },
  },
  {
    files: ['packages/aws-provider/src/**'],
    ignores: ['packages/aws-provider/src/clients/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              group: ['@aws-sdk/*'],
              importNamePattern: '^(.*Client|EC2|KMS|STS|ElasticLoadBalancing(V2)?)$',
              message: 'Requests go through cloud.clients.',
            },
            {
              group: ['@outtree/cloud-provider-api'],
              importNames: ['createCall'],
              message: "Only the host's call leads to its gate.",
            },
          ],
        },
      ],
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'CallExpression[callee.property.name="send"] > NewExpression[callee.name=/^(?!Describe)/]',
          message: 'Send a mutation with Api.change.',
        },
      ],
      'no-restricted-properties': [
        'error',
        { property: 'planning', message: 'Go by `performed`, which Api.change gives.' },
      ],
    },
  },
);
