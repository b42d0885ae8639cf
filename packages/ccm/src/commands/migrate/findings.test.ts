import { describe, expect, it } from 'vitest';
import { node } from '../../../test/samples.js';
import { type Facts, findingsIn } from './findings.js';

const DRIVER = 'ebs.csi.aws.com';
const named = (name: string, fields = {}, metadata = {}) => ({
  metadata: { name, ...metadata },
  ...fields,
});
const csiNode = (name: string, ...drivers: string[]) =>
  named(name, { spec: { drivers: drivers.map((driver) => ({ name: driver })) } });
const disk = (...holders: string[]) => ({
  id: 'vol-1',
  zone: 'a',
  attachments: holders.map((id) => ({ providerID: `aws:///${id}` })),
});
const mapOf = (entries: object) => new Map(Object.entries(entries));

/** In a cluster that has an EBS class, and the driver on the Node `a`. */
const find = (facts: object) =>
  findingsIn({
    ...{ nodes: [], volumes: [], claims: [], deployments: [], budgets: [] },
    ...{ disks: new Map(), instances: new Map(), csiNodes: [csiNode('a', 'other', DRIVER)] },
    classes: [named('ebs', { provisioner: DRIVER }), named('nfs', { provisioner: 'nfs' })],
    ...facts,
  } as unknown as Facts);
const checks = (facts: object) => find(facts).map(({ check, subject }) => `${check}: ${subject}`);

describe('the driver', () => {
  const MISSING = ['node-without-driver: Node b'];
  const b = (spec = {}, labels = {}) => node({ name: 'b', labels }, spec);
  const classed = (provisioner: string) => ({ classes: [named('x', { provisioner })] });

  it.each([
    ['a Node without a CSINode', {}, MISSING],
    ['an EC2 Node', { nodes: [b({ providerID: 'aws:///a/i-1' })] }, MISSING],
    ['a Node with another driver', { csiNodes: [csiNode('b', 'other')] }, MISSING],
    ['a Node with no drivers', { csiNodes: [named('b', { spec: { drivers: null } })] }, MISSING],
    ['a Node that has it', { nodes: [node()] }, []],
    ["another cloud's Node", { nodes: [b({ providerID: 'gce://x' })] }, []],
    ['a Fargate Node', { nodes: [b({}, { 'eks.amazonaws.com/compute-type': 'fargate' })] }, []],
    ['a cluster without EBS', classed('nfs'), []],
    ['a cluster with an in-tree class', classed('kubernetes.io/aws-ebs'), MISSING],
    ['a cluster with only a volume', { classes: [], disks: mapOf({ 'vol-1': disk() }) }, MISSING],
  ])('on %s', (_, facts, found) => {
    expect(checks({ nodes: [b()], ...facts })).toEqual(found);
  });

  const WAITING = ['claim-without-driver: PersistentVolumeClaim data'];
  const BETA = { annotations: { 'volume.beta.kubernetes.io/storage-class': 'ebs' } };
  const claim = (storageClassName?: string, phase = 'Pending', metadata = {}) =>
    named('data', { spec: { storageClassName }, status: { phase } }, metadata);

  it.each([
    ['of an EBS class', claim('ebs'), [], WAITING],
    ['of one by the old annotation', claim('nfs', 'Pending', BETA), [], WAITING],
    ['of another class', claim('nfs'), [], []],
    ['of no class', claim(), [], []],
    ['that is bound', claim('ebs', 'Bound'), [], []],
    ['while one Node has it', claim('ebs'), [node(), b()], MISSING],
  ])('for a claim %s', (_, given, nodes, found) => {
    expect(checks({ claims: [given], nodes })).toEqual(found);
  });
});

describe('what --fix may detach', () => {
  const detachFrom = 'aws:///i-2';

  it.each([
    ['shutdown', { volumeId: 'vol-1', detachFrom }, /^Run again/],
    ['terminated', { volumeId: 'vol-1', detachFrom }, /^Run again/],
    ['running', undefined, /^Stop the instance/],
    [undefined, undefined, /^Stop the instance/],
  ])('from an instance that has no Node and is %s', (state, repair, remedy) => {
    const held = disk('i-1', 'i-2');
    const found = find({
      nodes: [node({}, { providerID: 'aws:///a/i-1/' })],
      disks: mapOf({ 'vol-1': held, 'aws://a/vol-1': held, 'vol-2': 'not found' }),
      instances: mapOf({ [detachFrom]: state }),
    });
    expect(found).toMatchObject([{ check: 'stuck-volume', subject: 'Volume vol-1' }]);
    expect(found[0]?.repair).toEqual(repair);
    expect(found[0]?.problem).toContain(`i-2 (${state ?? 'unknown'})`);
    expect(found[0]?.remedy).toMatch(remedy);
  });

  const name = 'kubernetes.io/aws-ebs/aws://a/vol-1';
  const clear = { volumeId: 'vol-1', entry: { node: 'a', name } };
  const volumesAttached = [name, `kubernetes.io/csi/${DRIVER}^vol-2`, 'kubernetes.io/iscsi/x'].map(
    (entry) => ({ name: entry }),
  );

  it.each([
    ['is stopped', detachFrom, disk('i-3', 'i-2'), 'shutdown', { ...clear, detachFrom }],
    ['is running', detachFrom, disk('i-2'), 'running', undefined],
    ['has lost it to another', detachFrom, disk('i-3'), 'running', clear],
    ['lists one that is gone', detachFrom, 'not found', 'running', clear],
    ['has no provider ID', undefined, disk('i-3'), 'shutdown', undefined],
  ])('from a Node with an in-tree entry that %s', (_, providerID, held, state, repair) => {
    const found = find({
      nodes: [node({}, { providerID }, { volumesAttached })],
      disks: mapOf({ 'vol-1': held }),
      instances: mapOf({ [detachFrom]: state }),
    }).filter(({ check }) => check === 'in-tree-attachment');
    expect(found.map((each) => [each.subject, each.repair])).toEqual([['Node a', repair]]);
  });
});

describe('a PersistentVolume', () => {
  const MISPLACED = ['zone-affinity: PersistentVolume db'];
  const volume = (volumeID: string, ...values: string[]) => {
    const matchExpressions = [{ key: 'topology.kubernetes.io/zone', operator: 'In', values }];
    const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions }] } };
    const spec = { awsElasticBlockStore: { volumeID }, ...(values.length > 0 && { nodeAffinity }) };
    return named('db', { spec });
  };
  const disks = mapOf({ 'vol-1': disk(), 'vol-2': 'not found' });

  it.each([
    ['in its zone', volume('vol-1', 'a'), []],
    ['in another zone', volume('vol-1', 'b'), MISPLACED],
    ['of another kind', named('db', { spec: {} }), []],
    ['with no disk', volume('vol-2', 'a'), ['missing-volume: PersistentVolume db']],
  ])('%s', (_, given, found) => {
    expect(checks({ volumes: [given], disks })).toEqual(found);
  });

  it.each([
    ['a, b', volume('vol-1', 'a', 'b')],
    ['any zone', volume('vol-1')],
  ])('that allows %s', (allowed, given) => {
    expect(find({ volumes: [given], disks })[0]?.problem).toContain(`allows ${allowed}`);
  });
});

describe("the driver's controller", () => {
  const UNBUDGETED = ['controller-without-budget: Deployment csi'];
  const BLOCKING = ['controller-blocks-scale-down: Deployment csi'];
  const labels = { app: 'ebs-csi-controller' };
  const deployments = (template: object) => [named('csi', { spec: { template } })];
  const budget = (selector?: object, namespace?: string) =>
    named('budget', { spec: { selector } }, { namespace });
  const running = (image: string) => ({ spec: { containers: [{}, { image }] } });
  const labelled = { metadata: { labels } };

  it.each([
    ['with its label', labelled, [], UNBUDGETED],
    ['with its image', running('example.com/aws-ebs-csi-driver:1'), [], UNBUDGETED],
    ['is not any other', running('web'), [], []],
    ['with a budget', labelled, [budget(), budget({ matchLabels: labels })], []],
    ["with others' budget", labelled, [budget({ matchLabels: { app: 'x' } })], UNBUDGETED],
    ['with a budget that has no selector', labelled, [budget()], UNBUDGETED],
    ['with a budget elsewhere', labelled, [budget({}, 'other')], UNBUDGETED],
  ])('%s', (_, template, budgets, found) => {
    expect(checks({ deployments: deployments(template), budgets })).toEqual(found);
  });

  it.each([
    [{ operator: 'Exists' }, BLOCKING],
    [{ key: 'ToBeDeletedByClusterAutoscaler' }, BLOCKING],
    [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }, BLOCKING],
    [{ operator: 'Exists', effect: 'NoExecute' }, []],
    [{ operator: 'Exists', key: 'CriticalAddonsOnly' }, []],
  ])('that tolerates %j', (toleration, found) => {
    const template = { ...labelled, spec: { tolerations: [{}, toleration] } };
    expect(checks({ deployments: deployments(template), budgets: [budget({})] })).toEqual(found);
  });
});
