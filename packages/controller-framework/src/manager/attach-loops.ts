import type { Cache } from '../cache/cache.js';
import { resourceName } from '../kinds/kind.js';
import { digest } from '../runtime/child.js';
import { DefinedLoop, type Loop } from '../runtime/loop.js';
import { KeyLoopBuilder } from '../runtime/key-loop-builder.js';

const MAX_NAME_LENGTH = 40;

/** Checks what a `setup` returned, and lets each loop open the stores of its children. */
export function attachLoops(
  returned: Loop | readonly Loop[],
  cache: Cache & { readonly namespaces?: readonly string[] },
  program: string,
  controller: string,
): DefinedLoop[] {
  const declarers = new Set<string>();
  return [returned].flat().map((each: unknown) => {
    const loop = each instanceof KeyLoopBuilder ? each.asLoop() : each;
    if (!(loop instanceof DefinedLoop))
      throw new TypeError(
        `the setup of ${controller} must return loops, which end with .with() or .withKey()`,
      );
    if (loop.missesCall)
      throw new TypeError(
        `in a loop of ${controller}, .with() or .withKey() must be the last call`,
      );
    const { name = controller, primary, childKinds } = loop.settings;
    const identity = digest(
      [program, controller, name, primary && resourceName(primary.kind)].join(' '),
    );
    const declarer = `${name.replace(/[^\w.-]|^[_.-]/g, 'x').slice(0, MAX_NAME_LENGTH)}-${identity.slice(0, 8)}`;
    if (childKinds?.length && declarers.size === declarers.add(declarer).size)
      throw new TypeError(
        `two loops of ${controller} would prune each other's children; give each a name with .named()`,
      );
    loop.attach({ cache, declarer, namespaces: cache.namespaces });
    return loop;
  });
}
