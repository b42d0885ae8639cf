/** Both are ignored by default, so they do no harm to upstream or to a process that is starting. */
export const STEP_SIGNAL = 'SIGWINCH';
export const LONG_STEP_SIGNAL = 'SIGURG';

/** Within the five minutes for which AWS accepts a signature. */
const LONG_STEP_MS = -4 * 60_000;

/** An option of Node's. Each signal then steps the wall clock by its step, or back again. */
export function steppingClock(stepMs: number): string {
  return `--import=data:text/javascript,${encodeURIComponent(`
    const { now } = Date;
    let [lead, longLead] = [0, 0];
    Date.now = () => now() + lead + longLead;
    process.on('${STEP_SIGNAL}', () => (lead = ${stepMs} - lead));
    process.on('${LONG_STEP_SIGNAL}', () => (longLead = ${LONG_STEP_MS} - longLead));`)}`;
}
