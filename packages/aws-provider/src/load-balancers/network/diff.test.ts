import type { Listener, TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { describe, expect, it } from 'vitest';
import { described, network, type Suffixes, tagsOf } from '../../../test/samples.js';
import {
  deleteListenerStep,
  deleteTargetGroupStep,
  diffAttributes,
  diffListener,
  forwardStep,
  forwardsTo,
  isThresholdMissed,
  matchTargetGroup,
  probeDifferences,
  probeFields,
  probeStep,
  targetsStep,
} from './diff.js';

const TargetGroupArn = 'arn:targetgroup/web/1';
const wanted = { ...network().listeners[0]!.targetGroup, name: 'new' };
const PROBE = {
  HealthCheckProtocol: 'TCP',
  HealthCheckPort: 'traffic-port',
  HealthCheckIntervalSeconds: 30,
  HealthyThresholdCount: 3,
  UnhealthyThresholdCount: 3,
} as const;
const web: TargetGroup = {
  TargetGroupArn,
  TargetGroupName: 'web',
  Port: 30080,
  Protocol: 'TCP',
  ...PROBE,
};

const step = (action: string, resource: string, request: string, input: object, shown = {}) => ({
  action,
  resource,
  name: resource === 'listener' ? 'a1:80' : 'web',
  api: 'elbv2',
  request,
  input,
  ...shown,
});

describe('a target group', () => {
  const named = { ...web, TargetGroupName: 'new' };
  const otherwise: TargetGroup = {
    ...web,
    HealthCheckProtocol: 'HTTP',
    HealthCheckIntervalSeconds: 10,
  };
  const loose = { TargetGroupName: 'new' };

  it.each<[string, (TargetGroup | undefined)[], TargetGroup]>([
    ['is kept whatever its name', [web], web],
    ['that the listener uses comes first', [web, named], web],
    ['is found though the listener has none', [undefined, web], web],
    ['on another node port is not kept', [{ ...web, Port: 1 }], loose],
    ['of another protocol is not kept', [{ ...web, Protocol: 'UDP' }], loose],
    ['that is probed in another way is kept', [otherwise], otherwise],
  ])('%s', (_, attached, match) => {
    expect(matchTargetGroup(wanted, attached, [web, loose])).toBe(match);
  });

  it.each([
    ['the same', {}, []],
    ["at AWS's own timeout", { HealthCheckTimeoutSeconds: 10 }, []],
    ['on another port', { HealthCheckPort: '1' }, ['HealthCheckPort']],
  ])('is compared with a probe that is %s', (_, actual, fields) => {
    expect(probeDifferences(wanted.probe, { ...web, ...actual })).toEqual(fields);
  });

  it.each([
    ['200', { HttpCode: '200' }, []],
    ['200', { HttpCode: '200-399' }, ['Matcher']],
    ['200', undefined, ['Matcher']],
    [undefined, { HttpCode: '200' }, []],
  ])('with the success codes %s is compared with %j', (successCodes, Matcher, fields) => {
    expect(probeDifferences({ ...wanted.probe, successCodes }, { ...web, Matcher })).toEqual(
      fields,
    );
  });

  it.each([
    ['TCP', 10, undefined, undefined, undefined],
    ['TCP', 9, undefined, undefined, 8],
    ['HTTPS', 9, undefined, undefined, 8],
    ['HTTP', 6, undefined, undefined, undefined],
    ['HTTP', 5, undefined, undefined, 4],
    ['TCP', 5, 3, undefined, undefined],
    ['HTTP', 10, 20, undefined, 9],
    ['TCP', 5, 10, 2, 2],
  ] as const)(
    'probed over %s each %i s, with a timeout of %s and %s asked for, is sent %s',
    (protocol, interval, present, timeout, sent) => {
      const probe = { ...wanted.probe, protocol, interval, timeout };
      expect(
        probeFields(probe, { HealthCheckTimeoutSeconds: present }).HealthCheckTimeoutSeconds,
      ).toBe(sent);
    },
  );

  it('gets its whole probe, and shows what differs', () => {
    const [before, after] = [{ HealthyThresholdCount: 5 }, { HealthyThresholdCount: 3 }];
    const input = { ...PROBE, TargetGroupArn };
    expect(described([probeStep(wanted.probe, { ...web, ...before })])).toEqual([
      step('update', 'health check', 'ModifyTargetGroup', input, { before, after }),
    ]);
  });

  it('is deleted, unless it is gone already', () => {
    const doneIf = ['TargetGroupNotFound'];
    expect(described([deleteTargetGroupStep(web)])).toEqual([
      step(
        'delete',
        'target group',
        'DeleteTargetGroup',
        { TargetGroupArn },
        { doneIf, removes: false },
      ),
    ]);
  });

  it('is shown with no name if AWS gives none', () => {
    const steps = [
      probeStep(wanted.probe, {}),
      deleteTargetGroupStep({}),
      targetsStep({}, 'create', ['i-1']),
    ];
    expect(steps.map(({ name }) => name)).toEqual(['', '', '']);
  });
});

it("registers targets on the group's port, and deregisters them on their own", () => {
  const input = (Port: number) => ({ TargetGroupArn, Targets: [{ Id: 'i-1', Port }] });
  expect(
    described([targetsStep(web, 'create', ['i-1']), targetsStep(web, 'delete', ['i-1:22'])]),
  ).toEqual([
    step('create', 'targets', 'RegisterTargets', input(30080), { after: ['i-1'] }),
    step('delete', 'targets', 'DeregisterTargets', input(22), { before: ['i-1'] }),
  ]);
});

describe('a listener', () => {
  const CERT = { 'ssl-cert': 'arn:aws:acm:x' };
  const POLICY = { 'ssl-negotiation-policy': 'strict' };
  const STRICT = { ...CERT, ...POLICY };
  const forward = (arn: string) => [{ Type: 'forward', TargetGroupArn: arn } as const];
  const certified = (CertificateArn: string) => [{ CertificateArn }];
  const plain: Listener = { Port: 80, Protocol: 'TCP', DefaultActions: forward(TargetGroupArn) };
  const secure: Listener = {
    ...plain,
    Protocol: 'TLS',
    Certificates: certified('arn:aws:acm:x'),
    SslPolicy: 'strict',
  };
  const shownPlain = { protocol: 'TCP', targetGroup: 'web' };
  const shownSecure = {
    protocol: 'TLS',
    certificate: 'arn:aws:acm:x',
    tlsPolicy: 'strict',
    targetGroup: 'web',
  };
  const ListenerArn = 'arn:listener';

  function diff(suffixes: Suffixes, actual?: Listener) {
    const model = network(suffixes);
    const goal = { loadBalancerArn: 'arn:lb', targetGroup: web, tags: tagsOf({ k: 'v' }) };
    return described([diffListener(model, { ...goal, listener: model.listeners[0]! }, actual)]);
  }

  it.each([
    ['without TLS', POLICY, plain, shownPlain],
    ['with TLS', STRICT, secure, shownSecure],
    [
      'with ALPN',
      { ...STRICT, 'alpn-policy': 'None' },
      { ...secure, AlpnPolicy: ['None'] },
      { ...shownSecure, alpnPolicy: 'None' },
    ],
  ])('is created %s', (_, suffixes, settings, after) => {
    const input = { ...settings, LoadBalancerArn: 'arn:lb', Tags: [{ Key: 'k', Value: 'v' }] };
    expect(diff(suffixes)).toEqual([
      step('create', 'listener', 'CreateListener', input, { after }),
    ]);
  });

  it.each<[string, Suffixes, Listener, number]>([
    ['is as asked', {}, plain, 0],
    ['has an empty list of certificates', {}, { ...plain, Certificates: [] }, 0],
    ['has its certificate and policy', STRICT, secure, 0],
    ['has a policy that is no longer named', CERT, secure, 0],
    [
      'has the ARN in another case',
      CERT,
      { ...secure, Certificates: certified('ARN:aws:acm:X') },
      0,
    ],
    ['has another certificate', CERT, { ...secure, Certificates: certified('arn:y') }, 1],
    ['has another policy', STRICT, { ...secure, SslPolicy: 'lax' }, 1],
    [
      'has the ALPN policy',
      { ...CERT, 'alpn-policy': 'HTTP2Only' },
      { ...secure, AlpnPolicy: ['HTTP2Only'] },
      0,
    ],
    ['has no ALPN policy, as asked', { ...CERT, 'alpn-policy': 'None' }, secure, 0],
    [
      'has an ALPN policy that is no longer named',
      CERT,
      { ...secure, AlpnPolicy: ['HTTP2Only'] },
      0,
    ],
    ['lacks the ALPN policy', { ...CERT, 'alpn-policy': 'HTTP2Only' }, secure, 1],
    ['has another protocol', {}, { ...plain, Protocol: 'UDP' }, 1],
    ['forwards elsewhere', {}, { ...plain, DefaultActions: forward('arn:other') }, 1],
    ['does not forward', {}, { ...plain, DefaultActions: [{ Type: 'redirect' }] }, 1],
    ['has an empty list of actions', {}, { ...plain, DefaultActions: [] }, 1],
    ['has no list of actions', {}, { ...plain, DefaultActions: undefined }, 1],
  ])('that %s', (_, suffixes, actual, requests) => {
    expect(diff(suffixes, actual)).toHaveLength(requests);
  });

  it('is changed in place', () => {
    const shown = { before: shownSecure, after: shownPlain };
    expect(diff({}, { ...secure, ListenerArn })).toEqual([
      step('update', 'listener', 'ModifyListener', { ...plain, ListenerArn }, shown),
    ]);
  });

  it('is moved to another target group alone', () => {
    const input = { ListenerArn, DefaultActions: forward('arn:next') };
    const shown = { before: { targetGroup: 'web' }, after: { targetGroup: 'next' } };
    const next = { TargetGroupArn: 'arn:next', TargetGroupName: 'next' };
    expect(described([forwardStep('a1', { ...secure, ListenerArn }, next)])).toEqual([
      step('update', 'listener', 'ModifyListener', input, shown),
    ]);
    expect(forwardStep('a1', {}, next).name).toBe('a1:');
    expect(forwardsTo(undefined)).toBeUndefined();
  });

  it('is deleted, unless it is gone already', () => {
    const shown = { before: shownPlain, doneIf: ['ListenerNotFound'] };
    expect(described([deleteListenerStep('a1', { ...plain, ListenerArn })])).toEqual([
      step('delete', 'listener', 'DeleteListener', { ListenerArn }, shown),
    ]);
    expect(deleteListenerStep('a1', {}).name).toBe('a1:');
  });
});

it('sends only the attributes that differ, and takes an absent one for empty', () => {
  const actual = tagsOf({ same: '1', changed: '1', unnamed: '1' });
  expect(diffAttributes(tagsOf({ same: '1', absent: '' }), actual)).toEqual([]);
  expect(
    diffAttributes(
      tagsOf({ 'log.on': '1', same: '1', changed: '2', 'log.to': 'b', lag: '1' }),
      actual,
    ),
  ).toEqual([
    tagsOf({ 'log.on': '1', 'log.to': 'b' }),
    tagsOf({ changed: '2' }),
    tagsOf({ lag: '1' }),
  ]);
});

it.each([
  [{}, false],
  [{ UnhealthyThresholdCount: 9 }, true],
  [{ UnhealthyThresholdCount: 9, HealthCheckPort: '1' }, true],
  [{ UnhealthyThresholdCount: 9, HealthyThresholdCount: 9 }, false],
  [{ UnhealthyThresholdCount: 9, HealthCheckIntervalSeconds: 10 }, false],
  [{ UnhealthyThresholdCount: 9, HealthCheckProtocol: 'HTTP' as const }, false],
])('upstream misses the unhealthy threshold of a group that has %j: %s', (fields, expected) => {
  const { probe } = network().listeners[0]!.targetGroup;
  expect(isThresholdMissed(probe, { ...probeFields(probe), ...fields })).toBe(expected);
});
