import assert from 'node:assert/strict';
import { defineKind, discover, type KubeObject } from '@outtree/controller-framework';
import { CustomResourceDefinition } from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import {
  type Corpus,
  DEPLOYMENT_VARIABLES,
  ON_DEPLOYMENTS,
  ON_WIDGETS,
  WIDGET_SCHEMA,
} from '../fixtures/admission-expressions.js';
import type { Scenario, Suite, World } from '../suite.js';

interface Policy extends KubeObject {
  readonly spec: object;
  readonly status?: {
    readonly observedGeneration?: number;
    readonly typeChecking?: { expressionWarnings?: { fieldRef: string; warning: string }[] };
  };
}

const Policy = defineKind<Policy>({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingAdmissionPolicy',
  plural: 'validatingadmissionpolicies',
  namespaced: false,
});

/** Each rule is written as `groups versions resources`, with commas in each part. */
function matching(...rules: string[]): object {
  const resourceRules = rules.map((rule) => {
    const [apiGroups, apiVersions, resources] = rule.split(' ').map((part) => part.split(','));
    return { operations: ['CREATE'], apiGroups, apiVersions, resources };
  });
  return { matchConstraints: { resourceRules } };
}

/** The fields that the policy warns on, once its latest generation is checked. */
async function warnedFields(world: World, name: string): Promise<string[]> {
  const { status } = await world.until(`${name} to be checked`, async () => {
    const policy = await world.get(Policy, name);
    return policy?.status?.observedGeneration === policy?.metadata.generation && policy;
  });
  return status?.typeChecking?.expressionWarnings?.map(({ fieldRef }) => fieldRef) ?? [];
}

async function create(world: World, suffix: string, spec: object): Promise<string[]> {
  const name = `${world.namespace}-${suffix}`;
  await world.client.create(Policy, { metadata: { name }, spec });
  return warnedFields(world, name);
}

async function checkCorpus(world: World, corpus: Corpus, spec: object): Promise<void> {
  const [right = [], wrong = []] = [corpus.right, corpus.wrong].map((text) =>
    text.trim().split(/\n\s*/),
  );
  const all = [...right, ...wrong];
  const validations = all.map((expression) => ({ expression }));
  const fields = await create(world, 'corpus', { ...spec, validations });
  const warned = all.filter((_, index) => fields.includes(`spec.validations[${index}].expression`));
  await world.checkpoint('the warnings');
  assert.deepEqual(warned, wrong);
}

function scenario(name: string, run: Scenario['run']): Scenario {
  return {
    name,
    compare: [Policy],
    adjust(object) {
      const { status } = object as unknown as Policy;
      // Upstream drops the field with the last warning.
      if (status) Object.assign(status, { typeChecking: status.typeChecking ?? {} });
      // It names an object's type after its kind and the time, and we after its variable.
      for (const each of status?.typeChecking?.expressionWarnings ?? [])
        each.warning = each.warning
          .replace(/^ERROR.*|: ERROR.*/gm, (line) =>
            line.replace(/\b([A-Z][a-zA-Z]+\d+|object|params)\b/g, '<root>'),
          )
          .replace(/(error during formatting).*/g, '$1');
    },
    run,
  };
}

export const suite: Suite = {
  manager: 'kcm',
  controllers: ['validatingadmissionpolicy-status-controller'],
  async flags({ client }) {
    await client.create(CustomResourceDefinition, {
      metadata: { name: 'widgets.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: [
          { name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: WIDGET_SCHEMA } },
        ],
      },
    });
    // Upstream checks a policy once, and finds no fault in it while its kind is yet to be published.
    await waitFor('the schema of Widget', async () => {
      const { paths } = (await client.getPath('/openapi/v3')) as { paths: object };
      return 'apis/example.com/v1' in paths;
    });
    await waitFor('Widget to be discovered', async () =>
      (await discover(client)).kinds.some(({ kind }) => kind === 'Widget'),
    );
    return ['--concurrent-validating-admission-policy-status-syncs=2'];
  },
  scenarios: [
    {
      since: '1.34',
      ...scenario('expressions on a built-in kind', (world) =>
        checkCorpus(world, ON_DEPLOYMENTS, {
          ...matching('apps v1 deployments'),
          variables: DEPLOYMENT_VARIABLES,
        }),
      ),
    },
    scenario('expressions on a custom kind, with params', (world) =>
      checkCorpus(world, ON_WIDGETS, {
        ...matching('example.com v1 widgets'),
        paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
      }),
    ),
    scenario('rules choose the kinds that are checked', async (world) => {
      const many = 'configmaps,endpoints,events,limitranges,namespaces,nodes,pods,secrets,services';
      const validations = [{ expression: 'object.spec.replicas > 1' }];
      const cases: [warns: boolean, ...rules: string[]][] = [
        [true, 'apps v1 statefulsets,daemonsets', 'batch v1 jobs,cronjobs'],
        [true, ' v1 events,daemonsets'],
        [true, ` v1 ${many},serviceaccounts,podtemplates`, 'batch v1 jobs'],
        [true, 'apiextensions.k8s.io v1 customresourcedefinitions'],
        [true, 'batch v1 job'],
        [false, '* v1 pods', ' * pods', ' v1 *', ' v1 pods/status'],
        [false, 'absent.example.com v1 things', 'apps v9 daemonsets'],
      ];
      for (const [index, [warns, ...rules]] of cases.entries()) {
        const fields = await create(world, String(index), { ...matching(...rules), validations });
        assert.equal(fields.length > 0, warns, rules.join('; '));
      }
    }),
    scenario('only validations get warnings, until they are mended', async (world) => {
      const fields = await create(world, 'pods', {
        ...matching(' v1 pods'),
        paramKind: { apiVersion: 'absent.example.com/v1', kind: 'Thing' },
        matchConditions: [{ name: 'some', expression: 'object.nope == 1' }],
        auditAnnotations: [{ key: 'some', valueExpression: 'string(object.nope)' }],
        validations: [
          { expression: 'true', messageExpression: "'in ' + object.spec.priority" },
          { expression: 'params.limit > 1 &&\r\n\tobject.nope == 1 &&\n  object.kind == 2' },
        ],
      });
      assert.deepEqual(fields, [
        'spec.validations[0].messageExpression',
        'spec.validations[1].expression',
      ]);
      await world.checkpoint('the warnings');
      const name = `${world.namespace}-pods`;
      await world.patch(Policy, name, { spec: { validations: [{ expression: 'true' }] } });
      assert.deepEqual(await warnedFields(world, name), []);
    }),
  ],
};
