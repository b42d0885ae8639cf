import { keepMetadata } from '../cache/mirror.js';
import { Watch } from '../cache/watch.js';
import { Reader } from '../client/reader.js';
import type { Requester } from '../client/requester.js';
import type { ValuesOf } from '../flags/flag.js';
import { Namespace } from '../kinds/core.js';
import type { Cancel } from '../support/clock.js';
import { messageOf, UsageError } from '../support/errors.js';
import { isEqual } from '../values/compare.js';
import { parseSelector } from '../values/selector.js';
import type { operatorFlags } from './operator-flags.js';

/** Namespaces often come several at once, and each change lists every kind again. */
const GATHER_MS = 1000;

export interface WatchedNamespaces {
  /** Absent for all. */
  readonly names?: readonly string[];
  /** Aborts when the selector has come to match others. */
  readonly outdated?: AbortSignal;
}

export function checkNamespace(flagName: string, name: string): void {
  if (!/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(name))
    throw new UsageError(`--${flagName}: ${JSON.stringify(name)} is not the name of a namespace`);
}

/** Those of `--namespaces`, or `undefined` if it names none. */
export function namedNamespaces(flags: ValuesOf<typeof operatorFlags>): string[] | undefined {
  const { namespaces, 'namespace-selector': selector } = flags;
  if (namespaces.length === 0) return undefined;
  for (const name of namespaces) checkNamespace('namespaces', name);
  if (selector) throw new UsageError('give either --namespaces or --namespace-selector');
  return [...new Set(namespaces)];
}

/** The namespaces that the flags name at this moment. It follows the selector until `closed`. */
export async function watchedNamespaces(
  flags: ValuesOf<typeof operatorFlags>,
  requester: Requester,
  closed: AbortSignal,
): Promise<WatchedNamespaces> {
  const [named, selector] = [namedNamespaces(flags), flags['namespace-selector']];
  if (!selector) return { names: named };

  const selection = { labelSelector: parseSelector(selector) };
  const listed = await new Reader({ requester, signal: closed })
    .listMetadata(Namespace, selection)
    .catch((cause: unknown) => {
      throw new Error(`--namespace-selector: cannot list the namespaces: ${messageOf(cause)}`, {
        cause,
      });
    });
  const names = listed.map(({ metadata }) => metadata.name).sort();
  const outdated = new AbortController();
  const watch = new Watch(requester, Namespace, selection);
  const store = watch.mirror.open(keepMetadata);
  let cancel: Cancel | undefined;
  const compareSoon = (): void => {
    cancel ??= requester.connection.instruments.clock.after(GATHER_MS, () => {
      cancel = undefined;
      if (!isEqual(store.keys().sort(), names)) outdated.abort();
    });
  };
  store.subscribe(compareSoon);
  void watch.untilListed().then(compareSoon);
  void watch.run();
  closed.addEventListener('abort', () => {
    cancel?.();
    watch.stop();
  });
  return { names, outdated: outdated.signal };
}
