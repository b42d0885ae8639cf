import type { Listener, TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import { describe, expect, it } from 'vitest';
import { described, network, type Suffixes, tagsOf } from '../../../test/samples.js';
import {
  deleteListenerStep,
  deleteTargetGroupStep,
  diffAttributes,
  diffListener,
  diffTargets,
  matchTargetGroup,
  probeDifferences,
  probeStep,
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
  const loose = { TargetGroupName: 'new' };

  it.each<[string, TargetGroup[], TargetGroup]>([
    ['is kept whatever its name', [web], web],
    ['with the right name comes first', [web, named], named],
    ['on another node port is not kept', [{ ...web, Port: 1 }], loose],
    ['of another protocol is not kept', [{ ...web, Protocol: 'UDP' }], loose],
    ['probed over another protocol is not kept', [{ ...web, HealthCheckProtocol: 'HTTP' }], loose],
    ['probed at another interval is not kept', [{ ...web, HealthCheckIntervalSeconds: 10 }], loose],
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
      ...diffTargets({}, [], ['i-1']),
    ];
    expect(steps.map(({ name }) => name)).toEqual(['', '', '']);
  });
});

describe('targets', () => {
  const target = (Id: string, Port = 30080) => ({ Id, Port });
  const change = (action: string, request: string, side: string, Targets: { Id: string }[]) =>
    step(
      action,
      'targets',
      request,
      { TargetGroupArn, Targets },
      { [side]: Targets.map(({ Id }) => Id) },
    );
  const register = (...Targets: { Id: string }[]) =>
    change('create', 'RegisterTargets', 'after', Targets);
  const deregister = (...Targets: { Id: string }[]) =>
    change('delete', 'DeregisterTargets', 'before', Targets);
  const [one, two, astray] = [target('i-1'), target('i-2'), target('i-1', 22)];

  it.each([
    ['stay', [one], []],
    ["stay on the group's port when they name none", [{ Id: 'i-1' }], []],
    ['leave', [one, two], [deregister(two)]],
    ['join before any leaves', [two], [register(one), deregister(two)]],
    ['move from another port', [astray], [register(one), deregister(astray)]],
  ])('%s', (_, current, steps) => {
    expect(described(diffTargets(web, current, ['i-1']))).toEqual(steps);
  });

  it('go 100 to a request', () => {
    const ids = Array.from({ length: 150 }, (_, n) => `i-${n}`);
    const requests = diffTargets(web, [], ids).map(({ after }) => after);
    expect(requests).toEqual([ids.slice(0, 100), ids.slice(100)]);
  });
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
    return described(diffListener(model, { ...goal, listener: model.listeners[0]! }, actual));
  }

  it.each([
    ['without TLS', POLICY, plain, shownPlain],
    ['with TLS', STRICT, secure, shownSecure],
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
  expect(diffAttributes(tagsOf({ same: '1', absent: '' }), actual)).toBeUndefined();
  expect(diffAttributes(tagsOf({ same: '1', changed: '2' }), actual)).toEqual({
    before: { changed: '1' },
    after: { changed: '2' },
    Attributes: [{ Key: 'changed', Value: '2' }],
  });
});
