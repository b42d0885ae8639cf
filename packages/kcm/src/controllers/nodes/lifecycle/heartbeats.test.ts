import { expect, it } from 'vitest';
import { nodeWith } from '../../../../test/nodes.js';
import { NOW, sample } from '../../../../test/samples.js';
import type { NodeView } from '../../../views/nodes.js';
import { Heartbeats } from './heartbeats.js';

type Listener = (before?: object, after?: object) => void;

const posted = (lastHeartbeatTime: string) => ({
  ...nodeWith(),
  status: { conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime }] },
});
const [first, second] = [posted('1'), posted('2')];
const lease = (namespace = 'kube-node-lease') => sample('node', { namespace });

/** The Node is 100 s old. It is first seen at 1 s, the event is at 3 s, and it is now 10 s. */
function silence(node: NodeView, event: string, before?: object, after?: object): number {
  let now = 1000;
  const listeners = new Map<string, Listener>();
  const store = (name: string) => ({
    subscribe: (listener: Listener) => listeners.set(name, listener),
    get: ({ namespace }: { namespace: string }) => event === 'lease' && namespace && after,
  });
  const clock = { monotonic: () => now, now: () => NOW };
  const heartbeats = new Heartbeats(
    store('node') as never,
    store('lease') as never,
    clock as never,
  );
  listeners.get('node')?.(undefined, node);
  now = 3000;
  if (event === 'restart') heartbeats.restart();
  else listeners.get(event)?.(before, after);
  now = 10_000;
  return heartbeats.silentMs(node) / 1000;
}

it.each([
  ['posts its status', first, 'node', first, second, 7],
  ['changes in another way', first, 'node', first, first, 9],
  ['renews its Lease', first, 'lease', lease(), lease(), 7],
  ['shares its name with another Lease', first, 'lease', undefined, lease('default'), 9],
  ['loses its Lease', first, 'lease', lease(), undefined, 9],
  ['is granted a new grace period', first, 'restart', undefined, undefined, 7],
  ['has never reported', nodeWith(), 'node', nodeWith(), nodeWith(), 100],
  ['has only a Lease', nodeWith(), 'lease', undefined, lease(), 7],
])('the silence of a Node that %s', (_, node, event, before, after, seconds) => {
  expect(silence(node, event, before, after)).toBe(seconds);
});

/** Each read is one second after the last, and so is the end. The cache shows version 1 of both. */
function silenceAfterReads(node: NodeView, ...reads: string[]): number {
  let now = 0;
  let onNode: Listener = () => undefined;
  const versioned = (resourceVersion: string) => sample('node', { resourceVersion }) as never;
  const heartbeats = new Heartbeats(
    { subscribe: (listener: Listener) => (onNode = listener) } as never,
    {
      subscribe: () => undefined,
      get: () => (node === first ? versioned('1') : undefined),
    } as never,
    { monotonic: () => now, now: () => NOW } as never,
  );
  onNode(undefined, node);
  for (const [what, version = ''] of reads.map((read) => read.split(' '))) {
    now += 1000;
    if (what === 'lease') heartbeats.noteLease(versioned(version));
    else if (what === 'node') heartbeats.noteNode(node, posted(version));
    else if (what === 'gone') onNode(node, undefined);
    else onNode(undefined, node);
  }
  now += 1000;
  return heartbeats.silentMs(node) / 1000;
}

it.each([
  [['lease 1'], 2, first],
  [['lease 2'], 1, first],
  [['lease 2', 'lease 2'], 2, first],
  [['lease 2', 'lease 3'], 1, first],
  [['node 1'], 2, first],
  [['node 2'], 1, first],
  [['node 2', 'node 2'], 2, first],
  [['lease 1'], 1, nodeWith()],
  [['node 1'], 1, nodeWith()],
  [['lease 1', 'node 1', 'gone', 'back'], 100, nodeWith()],
  [['gone', 'lease 1', 'back'], 100, nodeWith()],
])('after the live reads %j, a Node has been silent for %i s', (reads, seconds, node) => {
  expect(silenceAfterReads(node, ...reads)).toBe(seconds);
});
