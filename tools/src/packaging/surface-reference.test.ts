import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { programOf } from './surface-declarations.js';
import { referenceOf } from './surface-reference.js';

const FILES = {
  'package.json': JSON.stringify({ name: 'p', exports: { '.': { types: './dist/index.d.ts' } } }),
  'dist/index.d.ts': `
    export { Box, box, bare, /** @deprecated Use \`box\`. */ old } from './parts.js';
    export type { Base } from './parts.js';`,
  'dist/parts.d.ts': `
    interface Options {
      /** In bytes. */
      readonly size?: number;
    }
    /** A base. */
    export declare class Base { constructor(hidden: 1); inherited(): void; }
    /** Holds a value. */
    export declare class Box<T> extends Base {
      #private;
      constructor(value: T);
      protected secret(): void;
      /** Never
       * throws. */
      get(): T;
    }
    /** Makes one. */
    export declare function box(options: Options): Box<1>;
    export declare function bare(): void;
    export declare function old(): void;`,
};

it('shows each export with its comment and members, and names those that have no comment', () => {
  const folder = mkdtempSync(join(tmpdir(), 'outtree-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, 'dist'));
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);

  const { text, undocumented } = referenceOf(programOf([folder]), folder, 'p');
  expect(undocumented).toEqual(['bare']);
  expect(text.split('\n\n').slice(1)).toEqual([
    '# p',
    '## Contents',
    '[Base](#base), [Box](#box), [box](#box-1)',
    '## Exports',
    ...['### Base', '```ts\nclass Base\n```', 'A base.', '- `inherited(): void`'],
    '### Box',
    '```ts\nclass Box<T> extends Base {\n  constructor(value: T);\n}\n```',
    ...['Holds a value.', '- `get(): T`\\\n  Never throws.'],
    ...['### box', '```ts\nfunction box(options: Options): Box<1>;\n```', 'Makes one.'],
    ...['## Other exports', '`bare`'],
    ...['## Deprecated', '- `old`: Use `box`.'],
    '## Types that the exports mention',
    ...['### Options', '```ts\ninterface Options\n```', '- `size?: number`\\\n  In bytes.\n'],
  ]);
});
