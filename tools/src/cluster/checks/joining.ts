import { deepEqual, equal, ok } from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { Labels } from '@outtree/cloud-provider-api';
import { labelOf } from '@outtree/controller-framework';
import { CertificateSigningRequest, Node } from '@outtree/controller-framework/kinds';
import { KUBELET_SERVING } from '../serving-approver.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { deploy, podsOf, remove, WEB_PORT, webPods } from './web.js';

const KUBELET_CLIENT = 'kubernetes.io/kube-apiserver-client-kubelet';

export const joining: Check = {
  name: 'join',
  title: 'A Node joins by TLS bootstrap, is initialised, and its range carries traffic',
  async run(cluster) {
    const { client, workers } = cluster;
    const { name, instance } = await cluster.addWorker();
    const requesterOf = async (signer: string): Promise<string | undefined> =>
      (await client.list(CertificateSigningRequest)).find(
        ({ spec, status: { certificate } }) =>
          spec.signerName === signer &&
          certificate &&
          new X509Certificate(Buffer.from(certificate, 'base64')).subject.endsWith(`:${name}`),
      )?.spec.username;
    const bootstrapper = (await requesterOf(KUBELET_CLIENT)) ?? '';
    ok(bootstrapper.startsWith('system:bootstrap:'), 'no certificate came of a bootstrap token');
    await until('its serving certificate', () => requesterOf(KUBELET_SERVING));

    const node = await client.get(Node, { name });
    ok(node);
    deepEqual(
      [node.spec.providerID, labelOf(node, Labels.zone)],
      [instance.providerID, instance.zone],
    );
    const range = node.spec.podCIDR ?? '';
    const holders = (await client.list(Node)).filter(({ spec }) => spec.podCIDR === range);
    equal(holders.length, 1, `several Nodes have the range ${range}`);

    await Promise.all([
      deploy(cluster, webPods('newcomer', { nodeName: name }), 1),
      deploy(cluster, webPods('neighbour', { nodeName: workers[0]?.name }), 1),
    ]);
    const [[newcomer], [neighbour]] = [
      await podsOf(cluster, 'newcomer'),
      await podsOf(cluster, 'neighbour'),
    ];
    const podIp = newcomer?.status.podIP ?? '';
    equal(podIp.replace(/\d+$/, '0/24'), range);
    const url = `http://${neighbour?.status.podIP ?? ''}:${WEB_PORT}`;
    const page = await cluster.kubectl([
      'exec',
      'deployment/newcomer',
      '--',
      'busybox',
      'wget',
      '-qO-',
      url,
    ]);
    equal(page.split(' ')[0], neighbour?.metadata.name);
    await remove(cluster, 'newcomer', 'neighbour');
    return [
      `${name} has a certificate that ${bootstrapper.replace(/:\w+$/, '')} asked for`,
      `it is ${instance.providerID}, with the range ${range}`,
      `its pod at ${podIp} answers through a Service, and reaches a pod of another Node`,
    ];
  },
};
