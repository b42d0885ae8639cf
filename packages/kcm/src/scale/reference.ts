import { groupOf, type Kind } from '@outtree/controller-framework';

export interface Reference {
  readonly apiVersion?: string;
  readonly kind: string;
  readonly name: string;
}

/** Any version of the group will do, as references outlive versions, and so will any letter case. */
export function kindReferredTo<K extends Kind>(
  served: readonly K[],
  { apiVersion = '', kind }: Reference,
): K | undefined {
  const group = groupOf(apiVersion);
  const alike = served.filter(
    (each) => each.group === group && each.kind.toLowerCase() === kind.toLowerCase(),
  );
  return alike.find((each) => each.kind === kind) ?? alike[0];
}
