/** The known name that a mistyped one most likely stands for, if any is close. */
export function nearest(
  typed: string,
  known: readonly string[],
  closerThan = Math.max(3, typed.length / 2),
): string | undefined {
  let best = { name: undefined as string | undefined, distance: closerThan };
  for (const name of known) {
    if (Math.abs(name.length - typed.length) >= best.distance) continue;
    const distance = editDistance(typed.toLowerCase(), name.toLowerCase());
    if (distance < best.distance) best = { name, distance };
  }
  return best.name;
}

export function suggestion(typed: string, known: readonly string[]): string {
  const name = nearest(typed, known);
  return name === undefined ? '' : `; did you mean ${name}?`;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 1; row <= from.length; row++) {
    const current = [row];
    for (let column = 1; column <= to.length; column++) {
      const replace = (above[column - 1] ?? 0) + (from[row - 1] === to[column - 1] ? 0 : 1);
      current.push(Math.min(replace, (above[column] ?? 0) + 1, (current[column - 1] ?? 0) + 1));
    }
    above = current;
  }
  return above[to.length] ?? 0;
}
