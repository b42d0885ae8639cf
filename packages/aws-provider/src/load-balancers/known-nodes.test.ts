import { expect, it } from 'vitest';
import { KnownNodes } from './known-nodes.js';

const DAY_MS = 24 * 3_600_000;
const node = (id: string) => ({ metadata: { name: 'n' }, spec: { providerID: `aws:///a/${id}` } });

it('remembers a Node for a day from when it is first missed, however long it was quiet before', () => {
  const known = new KnownNodes();
  known.note([node('i-1'), node('i-2')], 0);
  known.proven.add('i-1').add('i-2');
  const after = (ms: number) => {
    known.note([node('i-2')], ms);
    return ['i-1', 'i-2', 'i-3'].filter((id) => known.has(id));
  };
  expect(after(5 * DAY_MS)).toEqual(['i-1', 'i-2']);
  expect(after(6 * DAY_MS - 1)).toEqual(['i-1', 'i-2']);
  expect(after(6 * DAY_MS)).toEqual(['i-2']);
  expect([...known.proven]).toEqual(['i-2']);
});
