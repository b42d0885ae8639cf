import type { Listener } from '@aws-sdk/client-elastic-load-balancing-v2';
import { expect, test } from 'vitest';
import { lenient, network } from '../../../test/samples.js';
import type { NetworkModel } from '../model/network.js';
import { keptListener } from './kept-listener.js';

const mistyped = lenient({ type: 'nlb', 'ssl-cert': 'typo' }) as NetworkModel;

test('a kept listener is the one that the last valid Service asked for', () => {
  const listener: Listener = {
    Port: 80,
    Protocol: 'TLS',
    Certificates: [{ CertificateArn: 'arn:a' }],
  };
  expect(keptListener(mistyped, 'demo', listener, { Protocol: 'TLS' })).toEqual(
    network({ 'ssl-cert': 'arn:a', 'backend-protocol': 'ssl' }).listeners[0],
  );
});

test.each<[Listener, number | undefined]>([
  [{ Port: 53, Protocol: 'TCP' }, 30001],
  [{ Port: 53, Protocol: 'TCP_UDP' }, 30001],
  [{ Port: 53, Protocol: 'UDP' }, 30002],
  [{ Port: 80, Protocol: 'TCP' }, undefined],
  [{ Port: 81, Protocol: 'TCP' }, undefined],
])('with TCP and UDP on two node ports, %j is kept and led to %s', (listener, nodePort) => {
  const ports = [
    { port: 53, nodePort: 30002, protocol: 'UDP' },
    { port: 53, nodePort: 30001 },
    { port: 80, nodePort: 30080 },
    { port: 81 },
  ];
  const model = lenient({ type: 'nlb' }, { ports }) as NetworkModel;
  const kept = keptListener(model, 'demo', listener, { Protocol: listener.Protocol });
  expect(kept && [kept.targetGroup.nodePort, kept.certificates]).toEqual(
    nodePort && [nodePort, []],
  );
});
