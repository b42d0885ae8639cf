import type { Listener } from '@aws-sdk/client-elastic-load-balancing';
import { expect, test } from 'vitest';
import { classic } from '../../../test/samples.js';
import {
  diffListeners,
  isCertificateOnly,
  isSecure,
  listenerText,
  liveSurplus,
  strandedListeners,
  surplusListeners,
  trialListener,
} from './listener-diff.js';

/** As `PORT>NODE_PORT`, then perhaps `:CERTIFICATE`, and `!` if it is secure to the Nodes too. */
function listeners(text: string): Listener[] {
  return [...text.matchAll(/(\d+)>(\d+)(?::(\w+))?(!?)/g)].map(
    ([, port, to, certificate, secure]) => ({
      LoadBalancerPort: Number(port),
      InstancePort: Number(to),
      Protocol: certificate ? 'SSL' : 'TCP',
      InstanceProtocol: secure ? 'SSL' : 'TCP',
      SSLCertificateId: certificate,
    }),
  );
}

test.each<[string, string, string, string, [string, string][]]>([
  ['stay, in any letter case', '80>1:a 81>2', '81>2 80>1:A', '', []],
  ['gain a port', '80>1', '80>1 81>2:a!', '81>2:a!', []],
  ['change a number', '80>1', '81>1', '81>1', []],
  [
    'change a node port',
    '80>1 81>3',
    '80>2 81>4',
    '',
    [
      ['80>1', '80>2'],
      ['81>3', '81>4'],
    ],
  ],
  ['turn secure on the same node port', '80>1', '443>1:a!', '', [['80>1', '443>1:a!']]],
  [
    'stand in the way of two',
    '80>1 9>9',
    '9>8 80>2 443>1:a!',
    '',
    [
      ['9>9', '9>8'],
      ['80>1', '80>2 443>1:a!'],
    ],
  ],
  [
    'are two in the way of one',
    '80>1 443>2',
    '80>3 443>1:a!',
    '',
    [['80>1 443>2', '80>3 443>1:a!']],
  ],
])('listeners that %s', (_, current, wanted, added, exchanges) => {
  expect(diffListeners(listeners(wanted), listeners(current))).toEqual({
    added: listeners(added),
    exchanges: exchanges.map(([old, next]) => ({ old: listeners(old), next: listeners(next) })),
  });
});

test.each([
  ['80>1:a', '80>1:b', true],
  ['80>1:a', '80>2:b', false],
  ['80>1', '80>1:b', false],
  ['80>1:a 81>1', '80>1:b', false],
  ['80>1:a', '80>1:b 81>1:b!', false],
])('from %s to %s only a certificate changes: %s', (old, next, expected) => {
  expect(isCertificateOnly({ old: listeners(old), next: listeners(next) })).toBe(expected);
});

test.each([
  ['https', true],
  ['SSL', true],
  ['HTTP', false],
  [undefined, false],
])('%s is secure: %s', (protocol, expected) => {
  expect(isSecure(protocol)).toBe(expected);
});

test('a listener is shown with its protocols and its certificate', () => {
  expect([...listeners('80>1 443>2:a'), {}].map(listenerText)).toEqual([
    'TCP:80 -> TCP:1',
    'SSL:443 -> TCP:2 with a',
    ':0 -> :0',
  ]);
});

const model = classic({}, { ports: [{ port: 80, nodePort: 65535 }, { port: 65534 }] });

test('a listener on a port that the Service lacks is surplus, and live if its node port is not', () => {
  const current = listeners('80>1 81>65535 65534>2');
  expect(surplusListeners(model, current)).toEqual(listeners('81>65535 65534>2'));
  expect(liveSurplus(model, current)).toEqual(listeners('81>65535'));
});

test.each([
  ['80>1', '65533>65533:a'],
  ['80>1:a 65533>65532', '65531>65531:a'],
  ['65533>65533:b', '65532>65532:a'],
  ['80>1 65533>65533:a', ''],
])('beside %s, the trial of a listener is "%s"', (current, trial) => {
  expect(trialListener(listeners('80>2:a')[0]!, model, listeners(current))).toEqual(
    listeners(trial)[0],
  );
});

test('a listener on a former node port moves as it is', () => {
  expect(strandedListeners(model, listeners('80>65535 81>1 65534>2'))).toEqual([]);
  expect(strandedListeners(model, listeners('80>1:a'))).toEqual([
    { old: listeners('80>1:a'), next: listeners('80>65535:a') },
  ]);
});
