const POD_DOCUMENT = /^\{(?:"type":"\w+","object":\{)?"kind":"Pod(?:List)?","apiVersion":"v1",/;
/** A list with no list inside. Brackets within strings do not count. */
const MANAGED_FIELDS = /,"managedFields":\[[^"[\]]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^"[\]]*)*\]/g;

/**
 * Cuts managed fields from the JSON of a pod, a list of pods or a watch frame with one. They are
 * dropped anyway, and take 40% of the time to parse it. In other kinds the name could be a user's.
 */
export function withoutPodManagedFields(text: string): string {
  return POD_DOCUMENT.test(text) ? text.replace(MANAGED_FIELDS, '') : text;
}
