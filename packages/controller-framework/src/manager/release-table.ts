/** A release of Kubernetes by its minor number, so 34 is 1.34. */
export type Release = number;

/** What one of Kubernetes' components does differently by release, besides the gates' defaults. */
export interface ReleaseTable {
  /** Changes that have no gate, each with its first release. `gates.enabled` knows their names. */
  readonly behaviours?: Readonly<Record<string, Release>>;
  /** Flags that had another default before some release. */
  readonly formerDefaults?: Readonly<
    Record<string, { readonly before: Release; readonly value: string }>
  >;
  /** Controllers that are not safe with an API server from before some release. */
  readonly unsafe?: Readonly<
    Record<string, { readonly before: Release; readonly because: string }>
  >;
  /** Gates that are refused, each with the first release in which it changes this component. */
  readonly unimplemented?: Readonly<Record<string, Release>>;
}

/** The tables of these controllers as one, or nothing if none of them follows a release. */
export function releaseTableOf(
  controllers: readonly { readonly name: string; readonly releases?: ReleaseTable }[],
): ReleaseTable | undefined {
  const [first, ...others] = new Set(controllers.flatMap(({ releases }) => releases ?? []));
  return (
    first &&
    others.reduce(
      (all, table) => ({
        behaviours: { ...all.behaviours, ...table.behaviours },
        formerDefaults: { ...all.formerDefaults, ...table.formerDefaults },
        unsafe: { ...all.unsafe, ...table.unsafe },
        unimplemented: { ...all.unimplemented, ...table.unimplemented },
      }),
      first,
    )
  );
}
