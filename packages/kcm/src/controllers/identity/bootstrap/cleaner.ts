import {
  type Controller,
  defineController,
  isDeleting,
  reconcile,
} from '@outtree/controller-framework';
import { Secret } from '@outtree/controller-framework/kinds';
import { requeueAt } from '../../../common/requeue-at.js';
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
        if (isDeleting(token)) return undefined;
        if (token.expiresAt > clock.now()) return requeueAt(clock.now(), token.expiresAt);
        await client.delete(Secret, token, { ifUnchanged: true });
        return undefined;
      }),
});
