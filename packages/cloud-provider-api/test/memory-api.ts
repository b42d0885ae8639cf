// What a real provider has an SDK for.

import { isDeepStrictEqual } from 'node:util';
import type { Call, CloudService, Volume } from '../src/index.js';

export interface Machine {
  cluster: string;
  name: string;
  ip: string;
  zone: string;
  state: 'running' | 'shutdown' | 'terminated';
}

interface Rows {
  machines: Machine;
  tags: string;
  /** The first thing to be made for a Service, and the last to go. */
  firewalls: { service: string; ranges: string[] };
  balancers: object;
  listeners: { protocol: string; port: number; nodePort: number };
  backends: string;
  routes: string;
  volumes: Volume;
}
export type Table = keyof Rows;
type Tables = { [Name in Table]: Map<string, Rows[Name]> };

export const emptyState = () => ({
  draining: false,
  pageLength: 20,
  before: undefined as (() => Promise<void>) | undefined,
  tables: Object.fromEntries(
    'machines tags firewalls balancers listeners backends routes volumes'
      .split(' ')
      .map((name) => [name, new Map()]),
  ) as Tables,
});

export type Api = ReturnType<typeof memoryApi>;

/** Its members call each other through the object, so that a test can replace one. */
export function memoryApi(state: ReturnType<typeof emptyState>, cluster: string) {
  const api = {
    state,
    cluster,
    /** What the keys of this cluster's resources begin with. */
    scope: `${cluster}/`,
    nameOf: ({ metadata }: CloudService) => `${cluster}/${metadata.uid}`,
    /** How many pages of a list are read. */
    pagesOf: (() => Infinity) as (table: Table) => number,

    async request({ signal }: Call): Promise<void> {
      signal.throwIfAborted();
      if (!state.before) return;
      await new Promise((resolve, reject) => {
        const abort = () => reject(new Error('aborted'));
        signal.addEventListener('abort', abort);
        state.before!()
          .then(resolve, reject)
          .finally(() => signal.removeEventListener('abort', abort));
      });
    },

    async list<Name extends Table>(table: Name, prefix: string, call: Call) {
      const rows = [...state.tables[table]].filter(([key]) => key.startsWith(prefix));
      let pages = 0;
      do await api.request(call);
      while (++pages * state.pageLength < rows.length && pages < api.pagesOf(table));
      return new Map(rows.slice(0, pages * state.pageLength));
    },

    async write(change: () => unknown, call: Call): Promise<void> {
      await api.request(call).catch(() => {
        call.assertAllowed?.();
        return api.request(call);
      });
      change();
    },

    /** Deletes the row when there is no value. */
    async put<Name extends Table>(
      table: Name,
      key: string,
      value: Rows[Name] | undefined,
      call: Call,
      doubt?: string,
    ): Promise<void> {
      const rows: Map<string, Rows[Name]> = state.tables[table];
      await api.request(call);
      if (isDeepStrictEqual(rows.get(key), value)) return;
      const action = value === undefined ? 'delete' : rows.has(key) ? 'update' : 'create';
      await call.change({ action, resource: table, name: key, doubt }, () =>
        api.write(() => (value === undefined ? rows.delete(key) : rows.set(key, value)), call),
      );
    },
  };
  return api;
}
