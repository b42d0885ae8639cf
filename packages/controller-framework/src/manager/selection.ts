import { type Flag, flag } from '../flags/flag.js';
import { didYouMean } from '../support/suggest.js';
import type { Controller } from './controller.js';
import type { FeatureGates } from './gates.js';

/** `--controllers`. Its value holds `*`, `name` and `-name`, with every alias resolved. */
export function controllersFlag(
  controllers: readonly Controller<never>[],
): Flag<readonly string[]> {
  const names = new Map<string, string>();
  for (const { name, aliases = [] } of controllers) {
    for (const known of new Set([name, ...aliases])) {
      if (names.has(known.toLowerCase())) throw new Error(`controller name ${known} is used twice`);
      names.set(known.toLowerCase(), name);
    }
  }
  const resolve = (item: string): string => {
    if (item === '*') return item;
    const sign = item.startsWith('-') ? '-' : '';
    const typed = item.slice(sign.length);
    const name = names.get(typed.toLowerCase());
    if (name) return sign + name;
    throw new Error(
      `unknown controller ${JSON.stringify(typed)}${didYouMean(typed, names.keys())}`,
    );
  };
  const list = flag.list(
    ['*'],
    'The controllers to run: * for all that are on by default, name to add one, -name to leave one out.',
  );
  return { ...list, parse: (texts) => list.parse(texts).map(resolve) };
}

/** Why a controller does not run, or `undefined` if it does. Its first mention decides. */
export function reasonToSkip(
  controller: Controller<never>,
  selected: readonly string[],
  gates: FeatureGates,
): string | undefined {
  if (controller.cloudOnly) return 'it runs only in a cloud controller manager';
  const mention = selected.find(
    (item) => item === controller.name || item === `-${controller.name}`,
  );
  if (mention !== controller.name) {
    if (mention) return '--controllers turns it off';
    if (!selected.includes('*')) return '--controllers does not name it';
    if (controller.disabledByDefault) return 'it is off by default; name it in --controllers';
  }
  const off = controller.gates?.filter((gate) => !gates.enabled(gate)) ?? [];
  return off.length > 0
    ? `it needs --feature-gates=${off.map((gate) => `${gate}=true`).join()}`
    : undefined;
}
