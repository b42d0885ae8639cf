/**
 * - `NotMigratable`: the object is not an EBS one of the kind that the function takes.
 * - `InvalidField`: a field is missing, or has the wrong type or form.
 * - `Conflict`: two values cannot both hold.
 */
export type TranslationReason = 'NotMigratable' | 'InvalidField' | 'Conflict';

/** The only error that this library throws. Its message starts with the field. */
export class TranslationError extends Error {
  override readonly name = 'TranslationError';

  constructor(
    readonly reason: TranslationReason,
    /** A path from the root of the argument, such as `spec.awsElasticBlockStore.volumeID`. */
    readonly field: string,
    problem: string,
  ) {
    super(`${field}: ${problem}`);
  }
}
