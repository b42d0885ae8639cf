import { PassThrough, Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { bytesOf, type Reply } from '../client/reply.js';
import type { ApiRequest, Requester } from '../client/requester.js';
import { ConfigMap } from '../kinds/core.js';
import { FakeClock } from '../testing/fake-clock.js';
import { Lister } from './lister.js';

const added = (name: string, type = 'ADDED') => ({ type, object: { metadata: { name } } });
const bookmark = (annotations = {}) => ({
  type: 'BOOKMARK',
  object: { metadata: { resourceVersion: '9', annotations } },
});
const END = bookmark({ 'k8s.io/initial-events-end': 'true' });
const REFUSAL = { type: 'ERROR', object: { code: 500 } };
const PAGED = '5: gone b';

/** Makes lists from a server whose pages hold `gone` and `b`, and whose stream sends the frames. */
function listing(frames: object[], { isLong = true, ends = false } = {}) {
  const clock = new FakeClock();
  const verbs: string[] = [];
  const server = {
    connection: { instruments: { clock } },
    read({ query }: ApiRequest, consume: (reply: Reply) => unknown) {
      verbs.push('page');
      const isLast = query?.continue !== undefined || !isLong;
      const metadata = { resourceVersion: '5', continue: isLast ? undefined : 'more' };
      const items = [{ metadata: { name: isLast ? 'b' : 'gone' } }];
      const body = Readable.from([Buffer.from(JSON.stringify({ metadata, items }))]);
      return consume({ bytes: bytesOf(body) });
    },
    stream({ signal }: ApiRequest) {
      verbs.push('stream');
      const body = new PassThrough();
      for (const frame of frames) body.write(JSON.stringify(frame));
      if (ends) body.end();
      signal.addEventListener('abort', () => body.destroy());
      return Promise.resolve({ bytes: bytesOf(body) });
    },
  };
  const lister = new Lister(server as unknown as Requester, true);
  const list = async () => {
    const names: string[] = [];
    const request = { kind: ConfigMap, selection: {}, signal: new AbortController().signal };
    const listed = lister
      .list(request, {
        add: ({ metadata }) => names.push(metadata.name),
        clear: () => names.splice(0),
      })
      .then(
        (version) => `${version}: ${names.join(' ')}`,
        () => 'failed',
      );
    for (let turn = 0; turn < 30; turn++) await nextTurn().then(() => clock.advance(1000));
    return listed;
  };
  return { list, verbs };
}

it('takes a short list as its one page', async () => {
  const { list, verbs } = listing([], { isLong: false });
  expect([await list(), verbs]).toEqual(['5: b', ['page']]);
});

it('takes a long list from the stream alone, up to its end, each time', async () => {
  const { list, verbs } = listing([added('b'), added('c'), END, added('later')]);
  expect([await list(), await list()]).toEqual(['9: b c', '9: b c']);
  expect(verbs).toEqual(['page', 'stream', 'page', 'stream']);
});

it.each([
  ['refuses to stream', [REFUSAL]],
  ['stays silent', []],
  ['has no object, though its first page had', [END]],
])('goes on with the pages if the server %s', async (_name, frames) => {
  const { list, verbs } = listing(frames);
  expect([await list(), verbs]).toEqual([PAGED, ['page', 'stream', 'page']]);
});

it.each([
  ['fails', [REFUSAL], false],
  ['is ended', [], true],
  ['never marks its end', [], false],
  ['has an ordinary bookmark', [bookmark()], false],
  ['deletes an object before its end', [added('b', 'DELETED'), END], false],
])('believes no stream that %s, and pages next time', async (_name, frames, ends) => {
  const { list, verbs } = listing([added('b'), ...frames], { ends });
  expect([await list(), await list()]).toEqual(['failed', PAGED]);
  expect(verbs).toEqual(['page', 'stream', 'page', 'page']);
});
