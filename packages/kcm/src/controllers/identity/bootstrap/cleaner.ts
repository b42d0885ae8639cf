import {
  type Controller,
  defineController,
  isDeleting,
  reconcile,
  requeueAfter,
} from '@outtree/controller-framework';
import { Secret } from '@outtree/controller-framework/kinds';
import { bootstrapTokensIn } from './tokens.js';

export const bootstrapTokenCleaner: Controller = defineController({
  name: 'token-cleaner-controller',
  aliases: ['tokencleaner'],
  summary: 'Deletes bootstrap tokens as they expire.',
  serviceAccount: 'token-cleaner',
  disabledByDefault: true,
  setup: ({ cache }) =>
    reconcile(bootstrapTokensIn(cache))
      .named('token_cleaner')
      .with(async (token, { client, clock }) => {
        const leftMs = token.expiresAt - clock.now();
        if (leftMs === Infinity || isDeleting(token)) return undefined;
        if (leftMs > 0) return requeueAfter(leftMs);
        await client.delete(Secret, token, { ifUnchanged: true });
        return undefined;
      }),
});
