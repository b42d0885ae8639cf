// Bugs in how any method treats its call, its requests and its lists.

import { isDeepStrictEqual } from 'node:util';
import { type Call, InstanceNotFoundError } from '../../src/index.js';
import type { Table } from '../memory-api.js';
import { brokenApi, type Bug, wrapped } from './planting.js';

const ungated = (call: Call): Call => ({ ...call, change: (_, perform) => perform() });

const MUTATING = [
  'instanceTags.add',
  'instanceTags.remove',
  'loadBalancers.ensure',
  'loadBalancers.updateBackends',
  'loadBalancers.delete',
  'routes.create',
  'routes.delete',
  'volumes.create',
  'volumes.attach',
  'volumes.detach',
  'volumes.resize',
  'volumes.delete',
  'orphans.delete',
];

const PAGED: [Table, RegExp][] = [
  ['machines', /many machines|many routes/],
  ['balancers', /many load balancers/],
  ['backends', /many backends/],
  ['listeners', /many ports/],
  ['routes', /many routes/],
  ['volumes', /many volumes/],
  ['firewalls', /many orphans/],
];

/** Sends the changes of one kind, as `update listeners`, past the gate. */
const bypassing = (kind: string, isPlanned = false) =>
  wrapped((invoke, call) =>
    invoke({
      ...call,
      change(change, perform) {
        if (`${change.action} ${change.resource}` !== kind) return call.change(change, perform);
        return isPlanned && call.planning ? call.change(change, perform) : perform();
      },
    }),
  );

let counter = 0;

export const callBugs: Bug[] = [
  ...MUTATING.map((method): Bug => [
    `goes round call.change in ${method}`,
    wrapped((invoke, call) => invoke(ungated(call)), new RegExp(`^${method}$`)),
    new RegExp(`^${method.replace('.', ': ')} .*(when planning|after a crash)`),
  ]),
  [
    'moves a listener past the gate',
    bypassing('update listeners'),
    /edit of the (second )?node port/,
  ],
  [
    'drops a listener past the gate',
    bypassing('delete listeners'),
    /edit of the (number of ports|port$)/,
  ],
  ['drops a backend past the gate', bypassing('delete backends'), /backends follow/],
  ['edits a firewall past the gate', bypassing('update firewalls'), /edit of .*source range/],
  ['replaces a tag past the gate', bypassing('update tags'), /replaces an old value/],
  [
    'plans a backend, and then adds it past the gate',
    bypassing('create backends', true),
    /: ensure only records/,
  ],
  [
    'plans a listener, and then adds it past the gate',
    bypassing('create listeners', true),
    /: ensure only records/,
  ],
  [
    'ends a plan at its first change',
    wrapped((invoke, call) => {
      let count = 0;
      const isDropped = () => call.planning && count++ > 0;
      return invoke({
        ...call,
        change: async (change, perform) => (isDropped() ? undefined : call.change(change, perform)),
      });
    }),
    /loadBalancers: (ensure|delete) .*when planning/,
  ],
  [
    'makes a change itself when the host refuses it',
    wrapped((invoke, call) =>
      invoke({ ...call, change: (change, perform) => call.change(change, perform).catch(perform) }),
    ),
    /when planning/,
  ],
  [
    'takes a change for made once it has asked for it',
    brokenApi((good) => {
      const asked = new Set<string>();
      return {
        async put(table, key, value, call) {
          const wish = JSON.stringify([table, key, value]);
          if (asked.has(wish)) return;
          asked.add(wish);
          await good.put(table, key, value, call);
        },
      };
    }),
    /when planning|(?<!delete) reports any failed change/,
  ],
  [
    'goes on in silence after a failed change',
    wrapped((invoke, call) =>
      invoke({
        ...call,
        change: (change, perform) => call.change(change, perform).catch(() => undefined),
      }),
    ),
    /reports any failed change/,
  ],
  [
    'does not say what it changes',
    wrapped((invoke, call) =>
      invoke({
        ...call,
        change: (change, perform) => call.change({ ...change, name: '' }, perform),
      }),
    ),
    /when planning/,
  ],
  [
    'warns with a sentence for a reason',
    wrapped((invoke, call) => {
      call.warn({ reason: 'it is slow', message: 'wait' });
      return invoke(call);
    }),
    /state follows/,
  ],
  [
    'changes the cloud in a read',
    wrapped(async (invoke, call, api) => {
      await api.put('tags', 'seen', `${counter++}`, call).catch(() => undefined);
      return invoke(call);
    }),
    /take an outage for absence|changes nothing, and/,
  ],
  [
    'changes the cloud as it starts',
    (_, { state }) => state.tables.tags.set('owner', 'me'),
    /creating the provider/,
  ],
  [
    'ignores the signal',
    wrapped((invoke, call) => invoke({ ...ungated(call), signal: new AbortController().signal })),
    /once aborted/,
  ],
  [
    'looks at the signal only before a request',
    brokenApi(({ state }) => ({
      async request({ signal }) {
        signal.throwIfAborted();
        await state.before?.();
      },
    })),
    /request that hangs/,
  ],
  [
    'retries without asking whether it still leads',
    wrapped((invoke, call) => invoke({ ...call, assertAllowed: undefined })),
    /lease is lost/,
  ],
  [
    'swallows errors',
    wrapped((invoke, call) => invoke(call).catch(() => ({ ingress: [], unapplied: [] }))),
    /fails in an outage|for absence|rejects for an unknown|is not found|cannot be listed|any failed request/,
  ],
  [
    'takes a list that fails for an empty one',
    brokenApi((good) => ({ list: (...args) => good.list(...args).catch(() => new Map()) })),
    /(state|get|list) does not take any failed|loadBalancers: delete reports any failed request/,
  ],
  [
    'reports every error as a missing machine',
    wrapped((invoke, call) =>
      invoke(call).catch(() => Promise.reject(new InstanceNotFoundError())),
    ),
    /in an outage|outage for absence/,
  ],
  [
    'refuses a call that finds its work done',
    wrapped(async (invoke, call, { state }) => {
      const before = structuredClone(state.tables);
      const result = await invoke(call);
      return isDeepStrictEqual(state.tables, before) ? Promise.reject(new Error('done')) : result;
    }),
    /can be repeated|never had a load balancer/,
  ],
  ...PAGED.map(([paged, caughtBy]): Bug => [
    `reads only the first page of ${paged}`,
    brokenApi(() => ({ pagesOf: (table) => (table === paged ? 1 : Infinity) })),
    caughtBy,
  ]),
  ['reads only two pages of machines', brokenApi(() => ({ pagesOf: () => 2 })), /many machines/],
];
