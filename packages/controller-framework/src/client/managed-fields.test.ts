import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withoutPodManagedFields } from './managed-fields.js';

const tricky = fc
  .array(fc.constantFrom('"', '\\', '[', ']', '\u2028', ',"managedFields":[', '{}', 'a'))
  .map((parts) => parts.join(''));

it("cuts a pod's managed fields and nothing else, whatever its strings hold", () => {
  fc.assert(
    fc.property(tricky, tricky, fc.boolean(), (note, field, asList) => {
      const document = (more: object) => {
        const pod = { metadata: { annotations: { a: note, [note]: '' }, ...more }, spec: [note] };
        return JSON.stringify(
          asList
            ? { kind: 'PodList', apiVersion: 'v1', items: [pod, pod] }
            : { type: 'ADDED', object: { kind: 'Pod', apiVersion: 'v1', ...pod } },
        );
      };
      const managedFields = [{ manager: field, fieldsV1: { [`k:${field}`]: {} } }, {}];
      expect(withoutPodManagedFields(document({ managedFields }))).toBe(document({}));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("leaves another group's Pod alone", () => {
  const text = '{"kind":"Pod","apiVersion":"example.com/v1","spec":{"a":1,"managedFields":[]}}';
  expect(withoutPodManagedFields(text)).toBe(text);
});
