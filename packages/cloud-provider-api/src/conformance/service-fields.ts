// Each field of a Service is applied, refused or reported, on a new load balancer and on an old one.

import assert from 'node:assert/strict';
import { InvalidRequestError } from '../errors.js';
import type { CloudNode, CloudService } from '../objects.js';
import { Annotations } from '../well-known.js';
import { throughGate } from './gate.js';
import { type Conditions, only, type Rule, rulesOf } from './rule.js';
import {
  addressOf,
  deleting,
  edited,
  ensuring,
  portOf,
  serve,
  serviceOf,
  type Settings,
} from './services.js';
import type { ServiceField } from './test-cloud.js';
import { expectEqual, given, type Request, type Trial } from './trial.js';

interface Edit extends Conditions {
  readonly from?: Settings;
  readonly to: Settings;
  /** No load balancer may refuse it. */
  readonly isEssential?: boolean;
  /** To undo it opens the load balancer to all, after which a narrower rule may harmlessly stay. */
  readonly closes?: boolean;
}

const [HTTP, HTTPS] = [portOf(80, 30_001), portOf(443, 30_443)];
const [OFFICE, PARTNER] = ['198.51.100.0/24', '203.0.113.0/25'];
const TWO_PORTS = { ports: [HTTP, HTTPS] };
const LOCAL = { externalTrafficPolicy: 'Local', healthCheckNodePort: 32_001 };

const ports = (...list: (typeof HTTP)[]): Settings => ({ ports: list });
const ranges = (...list: string[]): Settings => ({ loadBalancerSourceRanges: list });
const annotated = (text: string): Settings => ({
  annotations: { [Annotations.loadBalancerSourceRanges]: text },
});
const optional = (field: ServiceField): Conditions => ({ field, sparesBasic: true });
const RANGES = optional('loadBalancerSourceRanges');

const EDITS: Readonly<Record<string, Edit>> = {
  'the port': { to: ports(portOf(8080, 30_001)), isEssential: true },
  'the node port': { to: ports(portOf(80, 30_080)), isEssential: true, field: 'nodePort' },
  'the number of ports': { to: TWO_PORTS, isEssential: true },
  'the second port': { from: TWO_PORTS, to: ports(HTTP, portOf(8443, 30_443)), isEssential: true },
  'the second node port': {
    from: TWO_PORTS,
    to: ports(HTTP, portOf(443, 30_444)),
    isEssential: true,
    field: 'nodePort',
  },
  'the protocol, to UDP': { to: ports({ ...HTTP, protocol: 'UDP' }) },
  'the protocol, to SCTP': { to: ports({ ...HTTP, protocol: 'SCTP' }) },
  'the protocols of one port': { to: ports(portOf(80, 30_080, 'UDP'), HTTP) },
  'the source ranges': { to: ranges(OFFICE), closes: true, ...RANGES },
  'the second source range': {
    from: ranges(OFFICE, PARTNER),
    to: ranges(OFFICE, '203.0.113.128/25'),
    ...RANGES,
  },
  'the annotation for source ranges': { to: annotated(OFFICE), closes: true, ...RANGES },
  'the traffic policy': { to: LOCAL, ...optional('externalTrafficPolicy') },
  'the health check node port': {
    from: LOCAL,
    to: { ...LOCAL, healthCheckNodePort: 32_002 },
    ...optional('externalTrafficPolicy'),
  },
  'the IP families': { to: { ipFamilies: ['IPv4', 'IPv6'] }, ...optional('ipFamilies') },
  'the session affinity': { to: { sessionAffinity: 'ClientIP' }, ...optional('sessionAffinity') },
  'the load balancer IP': { to: { loadBalancerIP: '192.0.2.200' }, ...optional('loadBalancerIP') },
};

const REFUSED = 'refused';

/** Resolves to `refused`, or to the reasons of what is unapplied. */
function trying(trial: Trial, service: CloudService, nodes: readonly CloudNode[]): Request<string> {
  return (call) =>
    ensuring(
      trial,
      service,
      nodes,
    )(call).then(
      ({ unapplied }) =>
        unapplied
          .map(({ reason }) => reason)
          .sort()
          .join(),
      (error: unknown) => {
        if (error instanceof InvalidRequestError) return REFUSED;
        throw error;
      },
    );
}

async function checkEdit(trial: Trial, edit: Edit): Promise<void> {
  const { from, to, isEssential, closes, field } = edit;
  const { service: plain, nodes, before: empty } = await serve(trial);
  const usual = await trial.complete(trying(trial, plain, nodes));
  const [old, changed] = [edited(plain, from ?? {}), edited(plain, to)];
  const saidOfOld = await trial.complete(trying(trial, old, nodes));
  const original = await trial.cloud.snapshot();

  async function expectHeeded(service: CloudService, where: string): Promise<string> {
    const { result: said } = await throughGate(trial, trying(trial, service, nodes));
    assert.ok(!isEssential || said !== REFUSED, `it was refused ${where}`);
    const hint = field ? `; if that is right, put ${field} in the test cloud's ignoredFields` : '';
    assert.ok(
      (await trial.differsFrom(original)) || (said !== usual && !isEssential),
      `${where}, it was not applied, refused, or reported as unapplied${hint}`,
    );
    await trial.restart();
    await trial.expectSettled(async (call) => {
      expectEqual(await trying(trial, service, nodes)(call), said, 'a repeat said otherwise');
    }, `${where}, one call was not enough`);
    return said;
  }

  const saidOfEdit = await expectHeeded(changed, 'on a load balancer that exists');
  const afterEdit = await trial.cloud.snapshot();
  if (isEssential)
    expectEqual(
      await addressOf(trial, changed),
      plain.status?.loadBalancer?.ingress,
      'the address changed',
    );
  const { result: saidAgain } = await throughGate(trial, trying(trial, old, nodes));
  const isClosed = closes && saidOfEdit === usual;
  if (isClosed) assert.ok(await trial.differsFrom(afterEdit), 'the edit could not be undone');
  else await trial.expectSnapshot(original, 'the edit left a trace when it was undone');
  expectEqual(saidAgain, saidOfOld, 'a report outlived its cause');

  await trial.complete(deleting(trial, old));
  const said = await expectHeeded({ ...changed, status: undefined }, 'on a new load balancer');
  if (isClosed) await trial.expectSnapshot(afterEdit, 'the edited one is unlike a new one');
  if (said === REFUSED) await trial.expectSnapshot(empty, 'the refused Service changed the cloud');
  await trial.complete(deleting(trial, changed));
  await trial.expectSnapshot(empty, 'the delete left something behind');
}

/** Whether the provider has load balancers, and shows no sign of reading any optional field. */
export async function isBasicProvider(trial: Trial): Promise<boolean> {
  if (!trial.has('loadBalancers')) return false;
  const { service, nodes } = await serve(trial);
  const usual = await trial.complete(trying(trial, service, nodes));
  const original = await trial.cloud.snapshot();
  const demanding = Object.values(EDITS)
    .filter(({ sparesBasic }) => sparesBasic)
    .reduce((sum, { to }) => edited(sum, to), service);
  const isIgnored = async (): Promise<boolean> =>
    (await trial.complete(trying(trial, demanding, nodes))) === usual &&
    !(await trial.differsFrom(original));
  if (!(await isIgnored())) return false;
  await trial.complete(deleting(trial, service));
  return isIgnored();
}

export const serviceFieldRules: Rule[] = [
  ...Object.entries(EDITS).flatMap(([name, edit]) =>
    only(
      { field: edit.field, sparesBasic: edit.sparesBasic },
      rulesOf(['loadBalancers'], {
        [`ensure heeds an edit of ${name}`]: (trial) => checkEdit(trial, edit),
      }),
    ),
  ),

  ...only(
    RANGES,
    rulesOf(['loadBalancers'], {
      async 'source ranges mean the same with spaces, and the field wins over the annotation'(
        trial,
      ) {
        const { service, nodes } = await serve(trial);
        const apply = (settings: Settings): Promise<string> =>
          trial.complete(trying(trial, edited(service, settings), nodes));
        const said = await apply(ranges(OFFICE, PARTNER));
        for (const settings of [
          ranges(` ${OFFICE}`, `${PARTNER} `),
          annotated(`${OFFICE}, ${PARTNER}`),
          { ...ranges(OFFICE, PARTNER), ...annotated('192.0.2.0/24') },
        ]) {
          const otherwise = `${JSON.stringify(settings)} was taken for other ranges`;
          await trial.expectNoEffect(async () => {
            expectEqual(await apply(settings), said, otherwise);
          }, otherwise);
        }
      },
    }),
  ),

  ...only(
    { hook: 'describeLoadBalancer' },
    rulesOf(['loadBalancers'], {
      async 'each port leads to its node port, on just the given Nodes'(trial) {
        const [spare, second] = [
          await trial.cloud.startMachine(),
          await trial.cloud.startMachine(),
        ];
        const { service, nodes } = await serve(trial, edited(serviceOf(trial), TWO_PORTS));
        await trial.complete(ensuring(trial, service, [spare, ...nodes]));
        await trial.complete(ensuring(trial, service, [...nodes, second]));
        const { listeners, backends } = given(await trial.cloud.describeLoadBalancer?.(service));
        assert.deepEqual(
          listeners
            .map(({ port, nodePort, protocol }) => portOf(port, nodePort, protocol))
            .sort((a, b) => a.port - b.port),
          TWO_PORTS.ports,
        );
        const names = [...nodes, second].map(({ metadata }) => metadata.name);
        assert.deepEqual(backends.toSorted(), names.sort());
      },
    }),
  ),
];
