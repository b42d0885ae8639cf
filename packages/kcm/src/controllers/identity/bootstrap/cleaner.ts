import { type Controller, defineController, reconcile } from '@outtree/controller-framework';
import { Secret } from '@outtree/controller-framework/kinds';
import { expiryStep } from '../expiry.js';
import { bootstrapTokensIn } from './tokens.js';

export const bootstrapTokenCleaner: Controller = defineController({
  name: 'token-cleaner-controller',
  aliases: ['tokencleaner'],
  summary: 'Deletes bootstrap tokens as they expire.',
  serviceAccount: 'token-cleaner',
  disabledByDefault: true,
  removals: {
    TokenExpired: 'A bootstrap token that has expired.',
  },
  setup: ({ cache }) =>
    reconcile(bootstrapTokensIn(cache))
      .named('token_cleaner')
      .with(async (token, { client, clock }) => {
        const step = expiryStep(token, token.expiresAt, clock.now());
        if (step !== 'delete') return step;
        await client.because('TokenExpired').delete(Secret, token, { ifUnchanged: true });
        return undefined;
      }),
});
