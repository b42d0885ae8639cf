import { expect, it } from 'vitest';
import { releaseTableOf } from './release-table.js';

const table = (name: string) => ({
  behaviours: { [name]: 33 },
  formerDefaults: { [name]: { before: 32, value: '1' } },
  unsafe: { [name]: { before: 27, because: 'so' } },
  unimplemented: { [name]: 36 },
});

it('has none for an operator', () => {
  expect(releaseTableOf([{ name: 'own' }])).toBeUndefined();
});

it("joins the tables of two components' controllers", () => {
  const controllers = [undefined, table('a'), table('b')].map((releases) => ({
    name: '',
    releases,
  }));
  const names = Object.values(releaseTableOf(controllers) ?? {}).map((part: object) =>
    Object.keys(part),
  );
  expect(names).toEqual(Array(4).fill(['a', 'b']));
});
