import type { Routes } from '@outtree/cloud-provider-api';
import { type Cidr, flag, type ValuesOf } from '@outtree/controller-framework';
import { rangesIfUsed, rangesIn } from '@outtree/controller-framework/component';

export const routeFlags = {
  'configure-cloud-routes': flag.boolean(
    true,
    "Route each Node's pod range to its machine. It needs --cluster-cidr.",
  ),
  'cluster-cidr': rangesIfUsed(
    'The range of pod addresses, or one for each IP family. No route outside it is deleted.',
  ),
  'route-reconciliation-period': flag.duration(
    '10s',
    'How often the routes are checked, beside each time that a Node changes.',
    { min: 1 },
  ),
};

export interface Routing {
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
  const given = rangesIn(flags, 'cluster-cidr');
  if (given.length === 0) return { off: 'routes are off, because --cluster-cidr is not set' };
  const ranges = given.filter(({ family }) => routes.ipFamilies.includes(family));
  const limit = `the provider routes only ${routes.ipFamilies.join()}`;
  if (ranges.length === 0) return { off: limit };
  return { routes, ranges, limit: ranges.length < given.length ? limit : undefined };
}
