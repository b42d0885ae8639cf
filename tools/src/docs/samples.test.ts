import { expect, it } from 'vitest';
import { samplesIn } from './samples.js';

it('finds the TypeScript blocks that no file backs', () => {
  const block = (language: string, text: string) => `\`\`\`${language}\n${text}\n\`\`\`\n\n`;
  const page = `${block('ts', 'a')}<!-- include b.ts -->\n\n${block('ts', 'b')}${block('sh', 'c')}${block('ts', 'd')}`;
  expect(samplesIn(page)).toEqual(['a\n', 'd\n']);
});
