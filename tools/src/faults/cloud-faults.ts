import { setTimeout as sleep } from 'node:timers/promises';
import { Labels } from '@outtree/cloud-provider-api';
import { Node } from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { HTML_PAGE } from '../aws/index.js';
import type { TestCloud } from '../cloud.js';
import type { Side } from '../parity/side.js';
import type { CloudFaultName } from './schedule.js';
import { LONG_STEP_SIGNAL } from './wall-clock.js';

/** Enough for a few checks of a Node, and for a sync of each Service. */
const AT_LEAST_MS = 3000;

interface Victim {
  readonly side: Side;
  readonly cloud: TestCloud;
  /** Resolves once the fault has lasted long enough. */
  readonly last: () => Promise<void>;
}

let strangers = 0;

const FAULTS: Record<CloudFaultName, (victim: Victim) => Promise<void>> = {
  'switch the AWS account': (victim) => misinform(victim, victim.cloud.aws.faults.otherAccount()),

  'answer for AWS with a page': (victim) =>
    misinform(victim, victim.cloud.aws.faults.answerWith(HTML_PAGE)),

  async 'add a Node of another region'({ side: { stage }, last }) {
    const name = `stranger-${++strangers}`;
    const node = await stage.kubelets.addNode(name, {
      providerID: `aws:///eu-west-1a/i-${String(strangers).padStart(17, '0')}`,
      labels: { [Labels.excludeFromLoadBalancers]: 'true' },
    });
    stage.kubelets.setNodeState(name, 'not-ready');
    await last();
    await stage.client.delete(Node, node);
  },

  async 'untag the instances'(victim) {
    const { aws, network, machines } = victim.cloud;
    const Resources = machines.map(({ id }) => id);
    const Tags = Object.entries(network.clusterTag).map(([Key, Value]) => ({ Key, Value }));
    await aws.ec2.deleteTags({ Resources, Tags });
    // A new process has no memory of the tags.
    await restartAndLast(victim);
    await aws.ec2.createTags({ Resources, Tags });
    // An instance is not added without its tag, and the next check for drift is minutes away.
    await victim.side.restartAbruptly();
  },

  async 'mistype the cluster ID'(victim) {
    const { side, cloud } = victim;
    cloud.configure({ KubernetesClusterID: `${cloud.network.clusterId}x` });
    await restartAndLast(victim);
    cloud.configure({});
    await side.restartAbruptly();
  },

  async 'step the wall clock back four minutes'({ side: { manager }, last }) {
    manager?.signal(LONG_STEP_SIGNAL);
    await last();
    manager?.signal(LONG_STEP_SIGNAL);
  },
};

/** Resolves when the fault is over, and all that it changed is put back. */
export function strikeCloud(name: CloudFaultName, side: Side, ms: number): Promise<void> {
  const { cloud } = side.stage;
  if (!cloud) throw new Error(`cannot ${name} in a suite without AWS`);
  return FAULTS[name]({ side, cloud, last: () => sleep(AT_LEAST_MS + ms) });
}

/** Only a Node that is not ready is asked about, so the first one is that meanwhile. */
async function misinform({ side, cloud, last }: Victim, undo: () => void): Promise<void> {
  const name = cloud.machines[0]?.nodeName ?? '';
  side.stage.kubelets.setNodeState(name, 'not-ready');
  await last();
  undo();
  side.stage.kubelets.setNodeState(name, 'ready');
}

async function restartAndLast({ side, cloud: { aws }, last }: Victim): Promise<void> {
  await side.restartAbruptly();
  const before = aws.calls.length;
  await waitFor('the manager to call AWS', () => aws.calls.length > before);
  await last();
}
