import type { BackendHealth } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import type { NodeView } from '../controllers/nodes/view.js';
import { partsIn } from './parts.js';

const node = { metadata: { name: 'a' }, spec: {}, status: {} } as NodeView;
const backend = (state: BackendHealth['state'], port?: number): BackendHealth => ({
  nodeName: 'a',
  machine: 'i-a',
  state,
  detail: state === 'unknown' ? 'denied' : state,
  port,
});

test.each<[BackendHealth[], boolean, [text: string, mayServe: boolean, fault?: string][]]>([
  [[backend('healthy', 80), backend('healthy', 443)], false, [['is healthy', true]]],
  [
    [backend('healthy', 80), backend('unhealthy', 443), backend('unhealthy', 444)],
    false,
    [
      ['is healthy on port 80', true],
      ['is unhealthy on port 443, 444', false, 'BackendUnhealthy'],
    ],
  ],
  [
    [backend('unhealthy')],
    true,
    [
      [
        'is unhealthy, as is right, because externalTrafficPolicy is Local and it runs no ready pod of the Service',
        false,
      ],
    ],
  ],
  [[backend('idle')], false, [['is idle', false]]],
  [[backend('unknown')], false, [['is of unknown health (denied)', true]]],
  [[], false, [['is not a backend, because it has yet to be registered', false, 'NotABackend']]],
])('case %#', (backends, needsPod, expected) => {
  const parts = partsIn({ name: '', backends, leftOut: [] }, [node], () => needsPod);
  expect(parts.map(({ text, mayServe, fault }) => [text, mayServe, fault?.reason])).toEqual(
    expected.map(([text, mayServe, fault]) => [text, mayServe, fault]),
  );
});

test('a machine that is no Node is shown, and is no fault', () => {
  const backends = [{ ...backend('unhealthy'), nodeName: undefined }];
  expect(partsIn({ name: '', backends, leftOut: [] }, [], () => false)).toEqual([
    { name: 'i-a', isNode: false, mayServe: false, text: 'is unhealthy' },
  ]);
});
