/** It is ignored by default, so it does no harm to upstream or to a process that is starting. */
export const STEP_SIGNAL = 'SIGWINCH';

/** An option of Node's. Each signal then steps the wall clock by this much, or back again. */
export function steppingClock(stepMs: number): string {
  return `--import=data:text/javascript,${encodeURIComponent(`
    const { now } = Date;
    let lead = 0;
    Date.now = () => now() + lead;
    process.on('${STEP_SIGNAL}', () => (lead = ${stepMs} - lead));`)}`;
}
