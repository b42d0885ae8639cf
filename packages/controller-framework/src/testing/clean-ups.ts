/** Runs each once, the last first. One that throws leaves no server running, and is thrown at the end. */
export async function runCleanUps(cleanUps: (() => unknown)[]): Promise<void> {
  const errors: unknown[] = [];
  for (const cleanUp of cleanUps.splice(0).reverse()) {
    try {
      await cleanUp();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
