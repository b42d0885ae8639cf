import type { Filter } from '@aws-sdk/client-ec2';

/** EC2 filters that match the values as they are, with no wildcards. */
export function filters(values: Readonly<Record<string, string | readonly string[]>>): Filter[] {
  return Object.entries(values).map(([Name, wanted]) => ({
    Name,
    Values: [wanted].flat().map((value) => value.replace(/[*?\\]/g, String.raw`\$&`)),
  }));
}
