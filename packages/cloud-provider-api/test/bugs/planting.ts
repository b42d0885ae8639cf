import type { Call } from '../../src/index.js';
import type { Api } from '../memory-api.js';
import type { Plant } from '../memory-cloud.js';
import type { FullProvider } from '../memory-provider.js';

/** Every check whose name matches must fail, on a test cloud with hooks and on one without. */
export type Bug = [bug: string, plant: Plant, caughtBy: RegExp];

/** Replaces some members of one capability. */
export const broken =
  <Name extends keyof FullProvider>(
    name: Name,
    replace: (good: FullProvider[Name], api: Api) => Partial<FullProvider[Name]>,
  ): Plant =>
  (provider, api) =>
    Object.assign(provider[name], replace({ ...provider[name] }, api));

/** Replaces some members of the client. */
export const brokenApi =
  (replace: (good: Api) => Partial<Api>): Plant =>
  (_, api) =>
    Object.assign(api, replace({ ...api }));

type Method = (...args: unknown[]) => Promise<unknown>;
type Wrap = (invoke: (call: Call) => Promise<unknown>, call: Call, api: Api) => Promise<unknown>;

const WITHOUT_CALL = ['serves', 'nodeLabelsOf', 'endsWithoutRecord'];

/** Wraps each method whose name, as `routes.list`, matches. */
export const wrapped =
  (wrap: Wrap, which = /./): Plant =>
  (provider, api) => {
    for (const [owner, capability] of Object.entries(provider) as unknown as [
      string,
      Record<string, Method>,
    ][]) {
      for (const [name, method] of Object.entries(capability)) {
        if (typeof method !== 'function' || WITHOUT_CALL.includes(name)) continue;
        if (!which.test(`${owner}.${name}`)) continue;
        capability[name] = (...args) =>
          wrap((call) => method(...args.slice(0, -1), call), args.at(-1) as Call, api);
      }
    }
  };

/** Keeps the first answer for each key, for the life of the process. */
export function remembering<Args extends unknown[], Result>(
  method: (...args: Args) => Promise<Result>,
  keyOf: (...args: Args) => unknown = (first) => JSON.stringify(first),
) {
  const answers = new Map<unknown, Result>();
  return async (...args: Args) => {
    if (!answers.has(keyOf(...args))) answers.set(keyOf(...args), await method(...args));
    return answers.get(keyOf(...args)) as Result;
  };
}

export const none = () => Promise.resolve([]);
