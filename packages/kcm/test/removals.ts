import { controllers } from '../src/controllers/index.js';

/** Each as `controller Reason`. */
export const DECLARED_REMOVALS = controllers.flatMap((each) =>
  Object.keys((!each.cloudOnly && each.removals) || {}).map((reason) => `${each.name} ${reason}`),
);

/** The deletes in a `-v=2` log that `--removal-limits` could not name. */
export function undeclaredRemovals(log: string): string[] {
  const deletes = log.split('\n').filter((line) => /"Changed".* action="delete"/.test(line));
  return deletes.filter((line) => {
    const field = (name: string) => new RegExp(` ${name}="([^"]*)"`).exec(line)?.[1] ?? '';
    return !DECLARED_REMOVALS.includes(`${field('controller')} ${field('reason')}`);
  });
}
