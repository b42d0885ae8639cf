import { discover } from '../client/discovery.js';
import { leaseOf } from '../election/election-flags.js';
import type { Answer, Cascade, Explanation, Question, StuckList } from '../explain/answer.js';
import { Examiner } from '../explain/examiner.js';
import { Gaps } from '../explain/gaps.js';
import { Investigation } from '../explain/investigation.js';
import { kindTyped } from '../explain/kind-names.js';
import { SnapshotReader } from '../explain/snapshot-reader.js';
import { withChildAbort } from '../support/signals.js';
import type { Session } from './session.js';

/** Sets the controllers up as a plan does, and answers one question. */
export function explainIn<Shared>(session: Session<Shared>, question: Question): Promise<Answer> {
  return withChildAbort(session.parts.signal, async (open) => {
    const gaps = new Gaps(session.parts.instruments.clock, question.timeoutMs, open.signal);
    try {
      return { ...(await answer(session, question, gaps)), gaps: gaps.all };
    } finally {
      open.abort();
    }
  });
}

async function answer<Shared>(
  session: Session<Shared>,
  { target, namespace, deleting, stuckForMs }: Question,
  gaps: Gaps,
): Promise<Explanation | StuckList | Cascade> {
  const { program, settings, flags, instruments, controllerClock: clock } = session.parts;
  const release = await session.release();
  await release?.ask();
  const manager = await session.manager(gaps.signal);
  session.onExit(() => manager.cache.stop());
  release?.assertAnswered();

  const { requester } = manager.cache;
  const reader = new SnapshotReader({ requester, signal: gaps.signal });
  const examiner = new Examiner({
    manager,
    gaps,
    controllers: program.controllers,
    explainers: program.explainers ?? [],
    inquiry: {
      ...instruments,
      clock,
      reader,
      shared: await session.shared(),
      flagsOf: (some) => settings.of(some),
    },
  });
  const discovery = await gaps.inTime(() => discover(reader));
  const lease = leaseOf(settings.of(flags.election));
  const investigation = new Investigation({ examiner, discovery, reader, gaps, clock, lease });
  if (!target) return investigation.stuck(namespace, stuckForMs);

  const kind = kindTyped(target.kind, discovery);
  const scope = namespace ?? requester.connection.server.context?.namespace ?? 'default';
  const name = { namespace: scope, name: target.name };
  return deleting ? investigation.cascade(kind, name) : investigation.explain(kind, name);
}
