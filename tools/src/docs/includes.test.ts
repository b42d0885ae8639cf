import { expect, it } from 'vitest';
import { withIncludes } from './includes.js';

const block = (path: string, text: string) =>
  `<!-- include ${path} -->\n\n\`\`\`ts\n${text}\`\`\`\n`;

it('refreshes each included block, and no other', () => {
  const other = '\n```ts\nkept\n```\n\n';
  expect(withIncludes(block('a', 'old\n') + other + block('b', ''), (path) => `$& ${path}\n`)).toBe(
    block('a', '$& a\n') + other + block('b', '$& b\n'),
  );
});

it('refuses an include without a code block', () => {
  expect(() => withIncludes('<!-- include a -->\n\nText.\n', () => '')).toThrow(/include a/);
});
