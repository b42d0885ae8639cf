import {
  type Controller,
  defineController,
  flag,
  ignoring,
  isNotFound,
  reconcile,
} from '@outtree/controller-framework';
import { ValidatingAdmissionPolicy } from './policy.js';
import { findSchemas } from './schemas.js';

/** With the backoff below, about half a minute. */
const TRIES_FOR_SCHEMAS = 5;

export const admissionPolicyStatus: Controller = defineController({
  name: 'validatingadmissionpolicy-status-controller',
  summary: "Type-checks each ValidatingAdmissionPolicy's expressions, and warns in its status.",
  serviceAccount: 'validatingadmissionpolicy-status-controller',
  flags: {
    'concurrent-validating-admission-policy-status-syncs': flag.workers(5, 'admission policies'),
  },
  setup({ cache, flags }) {
    return reconcile(cache.of(ValidatingAdmissionPolicy))
      .named('validatingadmissionpolicy-status')
      .workers(flags['concurrent-validating-admission-policy-status-syncs'])
      .backoff({ initialMs: 1000, maxMs: 300_000 })
      .with(async ({ metadata, spec = {}, status }, { client, failures, log }) => {
        const { name, uid, resourceVersion, generation = 0 } = metadata;
        if (generation <= (status?.observedGeneration ?? 0)) return;

        const { awaited, ...schemas } = await findSchemas(client, spec);
        if (awaited.length > 0) {
          // A generation is checked only once, so a schema that is about to appear is worth a wait.
          const problem = `${awaited.join(', ')} has published no OpenAPI schema`;
          if (failures < TRIES_FOR_SCHEMAS) throw new Error(problem);
          log.warn(`Checking the policy in part, because ${problem}`);
        }
        // Most clusters have no policy, and never load the checker.
        const { findWarnings } = await import('./warnings.js');
        const typeChecking = { expressionWarnings: await findWarnings(spec, schemas) };
        await client
          .apply(
            ValidatingAdmissionPolicy,
            {
              metadata: { name, uid, resourceVersion },
              status: { observedGeneration: generation, typeChecking },
            },
            {
              fieldManager: 'validatingadmissionpolicy-status',
              force: true,
              subresource: 'status',
            },
          )
          .catch(ignoring(isNotFound));
      });
  },
});
