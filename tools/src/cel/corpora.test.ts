// The parity suites hold these expressions to upstream's answers. Here they run without servers.
import { describe, expect, it } from 'vitest';
/* eslint-disable @nx/enforce-module-boundaries -- kcm does not export its CEL */
import { selects } from '../../../packages/kcm/src/controllers/devices/taints/expressions.js';
import { findWarnings } from '../../../packages/kcm/src/controllers/policy/admission/warnings.js';
/* eslint-enable @nx/enforce-module-boundaries */
import {
  DEPLOYMENT_VARIABLES,
  ON_DEPLOYMENTS,
  ON_WIDGETS,
  WIDGET_SCHEMA,
} from '../parity/fixtures/admission-expressions.js';
import { DEVICE, FAILURES, TRUTHS, withShorthands } from '../parity/fixtures/device-expressions.js';

describe('a device selector', () => {
  const run = (expression: string) =>
    selects(withShorthands(expression), 'gpu.example.com', DEVICE);

  it.each(Object.values(TRUTHS).flat())('finds %s true', (expression) => {
    expect([run(expression), run(`!(${expression})`)]).toEqual([true, false]);
  });

  it.each(FAILURES)('fails on %s', (expression) => {
    expect(() => run(`[${expression}].size() == 1`)).toThrow();
  });
});

const [TEXT, INTEGER, FLAG] = ['string', 'integer', 'boolean'].map((type) => ({ type }));
const TIME = { type: 'string', format: 'date-time' };
const record = (properties: object) => ({ type: 'object', properties });
const list = (items?: object) => ({ type: 'array', items });
const map = (additionalProperties?: object) => ({ type: 'object', additionalProperties });
const ref = (name: string) => ({ allOf: [{ $ref: `#/components/schemas/${name}` }] });

/** As much of the API server's schemas as the expressions touch. */
const components = {
  Meta: record({
    name: TEXT,
    generateName: TEXT,
    namespace: TEXT,
    generation: INTEGER,
    labels: map(TEXT),
    annotations: map(TEXT),
    finalizers: list(TEXT),
    creationTimestamp: TIME,
    deletionTimestamp: TIME,
  }),
  Quantity: { oneOf: [TEXT, { type: 'number' }] },
  Container: record({
    name: TEXT,
    image: TEXT,
    args: list(TEXT),
    tty: FLAG,
    stdin: FLAG,
    ports: list(record({ containerPort: INTEGER })),
    resources: record({ limits: map(ref('Quantity')) }),
    securityContext: record({}),
  }),
};
const kind = (fields: object) => ({
  root: record({ apiVersion: TEXT, kind: TEXT, metadata: ref('Meta'), ...fields }),
  components,
});
const containers = list(ref('Container'));
const deployment = kind({
  spec: record({
    replicas: INTEGER,
    paused: FLAG,
    strategy: record({ rollingUpdate: record({ maxSurge: { format: 'int-or-string' } }) }),
    template: record({
      spec: record({ containers, initContainers: containers, hostNetwork: FLAG }),
    }),
  }),
});
const widget = kind((WIDGET_SCHEMA as { properties: object }).properties);
const configMap = kind({ data: map(TEXT), binaryData: map({ type: 'string', format: 'byte' }) });

describe.each([
  ['Deployments', ON_DEPLOYMENTS, deployment, undefined, DEPLOYMENT_VARIABLES],
  ['Widgets', ON_WIDGETS, widget, configMap, undefined],
])('a policy on %s', (name, { right, wrong }, schema, params, variables) => {
  const lines = (text: string) => text.trim().split(/\n\s*/);
  const warningsFor = (expression: string) =>
    findWarnings(
      { variables, validations: [{ expression }] },
      { objects: new Map([[name, schema]]), params },
    );

  it.each(lines(right))('accepts %s', async (expression) => {
    expect(await warningsFor(expression)).toEqual([]);
  });

  it.each(lines(wrong))('warns of %s', async (expression) => {
    expect((await warningsFor(expression))[0]?.warning).toContain(`${name}: ERROR: <input>:1:`);
  });
});
