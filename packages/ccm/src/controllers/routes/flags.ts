import type { Routes } from '@outtree/cloud-provider-api';
import {
  type Cidr,
  flag,
  messageOf,
  UsageError,
  type ValuesOf,
} from '@outtree/controller-framework';

export const routeFlags = {
  'configure-cloud-routes': flag.boolean(
    true,
    "Route each Node's pod range to its machine. It needs --cluster-cidr.",
  ),
  // Kept as text, since installers pass what their network plugin takes even if there are no routes.
  'cluster-cidr': flag.custom(
    'cidr[,cidr]',
    '',
    'The range of pod addresses, or one for each IP family. No route outside it is deleted.',
    (text) => text,
  ),
  'route-reconciliation-period': flag.duration(
    '10s',
    'How often the routes are checked, beside each time that a Node changes.',
    { min: 1 },
  ),
};

interface Routing {
  readonly routes: Routes;
  /** The parts of `--cluster-cidr` that the cloud can route. */
  readonly ranges: readonly Cidr[];
  /** Why it cannot route the others, if there are any. */
  readonly limit?: string;
}

export function routedRanges(
  flags: ValuesOf<typeof routeFlags>,
  routes: Routes | undefined,
): Routing | { readonly off: string } {
  if (!routes) return { off: 'the provider has no routes' };
  if (!flags['configure-cloud-routes']) return { off: '--configure-cloud-routes is false' };
  const given = rangesIn(flags['cluster-cidr']);
  if (given.length === 0) return { off: 'routes are off, because --cluster-cidr is not set' };
  const ranges = given.filter(({ family }) => routes.ipFamilies.includes(family));
  const limit = `the provider routes only ${routes.ipFamilies.join()}`;
  if (ranges.length === 0) return { off: limit };
  return { routes, ranges, limit: ranges.length < given.length ? limit : undefined };
}

function rangesIn(text: string): readonly Cidr[] {
  try {
    return flag.cidrs('').parse([text]);
  } catch (error) {
    throw new UsageError(`--cluster-cidr: ${messageOf(error)}`);
  }
}
