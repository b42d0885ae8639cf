/** Why each program that a test runs in its process has failed to start or lacks a right, until the test looks. */
export const unheededFailures = new Set<Error>();
