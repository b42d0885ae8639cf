import type { Cache } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import { nodesIn } from './view.js';

it("caches a Node's spec, addresses and conditions, and not its images", () => {
  const kept = { spec: { providerID: 'x' }, status: { addresses: [{}], conditions: [{}] } };
  const node = { ...kept, status: { ...kept.status, images: [{}] } };
  const cache = {
    of: (_kind: unknown, { project }: { project: (node: object) => object }) => project(node),
  };
  expect(nodesIn(cache as unknown as Cache)).toEqual(kept);
});
