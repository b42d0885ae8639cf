import type { Question } from '../explain/answer.js';
import { formatAnswer } from '../explain/report.js';
import { flag } from '../flags/flag.js';
import { UsageError } from '../support/errors.js';
import { type Command, defineCommand, outputFlags } from './command.js';

/** The command `explain`, which says what an object waits for, and changes nothing. */
export const explainCommand: Command = defineCommand({
  name: 'explain',
  summary:
    'Say what an object waits for, and what would unblock it. Without one, list all that is stuck. It changes nothing.',
  operands: '[KIND/NAME]',
  flags: {
    namespace: {
      ...flag.string(
        '',
        "The object's namespace, if not the context's. A list covers all unless given.",
      ),
      short: 'n',
    },
    deleting: flag.boolean(false, 'Show what would be deleted with the object.'),
    'stuck-for': flag.duration('5m0s', 'How long an object must have waited to be listed.'),
    'read-timeout': flag.duration('1m0s', 'When to give up on one list or reconcile, and say so.', {
      min: 1,
    }),
    ...outputFlags,
  },
  async run({ flags, operands, explain, print }) {
    const target = targetIn(operands);
    if (flags.deleting && !target) throw new UsageError('--deleting needs an object, as KIND/NAME');
    if (!explain) throw new TypeError('explain runs only within a program');
    const answer = await explain({
      target,
      namespace: flags.namespace || undefined,
      deleting: flags.deleting,
      stuckForMs: flags['stuck-for'],
      timeoutMs: flags['read-timeout'],
    });
    print(formatAnswer(answer, flags.output));
    return 0;
  },
});

function targetIn(operands: readonly string[]): Question['target'] {
  if (operands.length === 0) return undefined;
  const [kind, name, ...rest] = operands.join('/').split('/');
  if (kind && name && rest.length === 0) return { kind, name };
  throw new UsageError(
    `expected one object, as KIND/NAME or KIND NAME, and not ${JSON.stringify(operands.join(' '))}`,
  );
}
