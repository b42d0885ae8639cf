// The part of IAM's policy language that the policies here use. Every statement allows.
type OneOrMore = string | readonly string[];

export interface Statement {
  readonly Sid?: string;
  readonly Action: readonly string[];
  readonly Resource: OneOrMore;
  readonly Condition?: Readonly<Record<string, Readonly<Record<string, OneOrMore>>>>;
}

/** One thing that a request needs the right to do. */
export interface Ask {
  readonly action: string;
  readonly arn: string;
  /** The values of the condition keys. */
  readonly keys: Readonly<Record<string, string>>;
}

export function allows({ Action, Resource, Condition = {} }: Statement, ask: Ask): boolean {
  return (
    Action.includes(ask.action) &&
    [Resource].flat().some((pattern) => matches(pattern, ask.arn)) &&
    Object.entries(Condition).every(([operator, tests]) =>
      Object.entries(tests).every(([key, wanted]) => holds(operator, ask.keys[key], wanted)),
    )
  );
}

function matches(pattern: string, arn: string): boolean {
  const source = pattern.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');
  return new RegExp(`^${source}$`).test(arn);
}

function holds(operator: string, value: string | undefined, wanted: OneOrMore): boolean {
  if (operator === 'Null') return String(value === undefined) === wanted;
  if (operator === 'StringEquals') return [wanted].flat().some((each) => each === value);
  throw new Error(`the proxy does not know the condition operator ${operator}`);
}
