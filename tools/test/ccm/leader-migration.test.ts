import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Lease } from '@outtree/controller-framework/kinds';
import { startProcess } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { ccmCommand } from '../../src/managers.js';
import { createService } from '../../src/parity/fixtures/load-balancers.js';
import { findServer } from '../../src/programs.js';
import { startHarness } from './harness.js';

const ELECTION = [
  '--enable-leader-migration',
  '--leader-elect=true',
  '--leader-elect-lease-duration=8s',
  '--leader-elect-renew-deadline=7s',
  '--leader-elect-retry-period=500ms',
];

it(
  'moves the cloud controllers from Kubernetes 1.25 to ccm and back, with never two active',
  { timeout: 400_000 },
  async () => {
    const h = await startHarness({ apiServer: await findServer('kube-apiserver', '1.25') });
    onTestFinished(() => h.cluster.stop());
    h.aws.faults.clear();
    await h.cloud.addMachine('first');
    const config = (component: string) => {
      const leaders = ['route', 'service', 'cloud-node-lifecycle'].map(
        (name) => `  - {name: ${name}, component: ${component}}\n`,
      );
      const path = join(h.cluster.folder, `${component}.yaml`);
      writeFileSync(
        path,
        `kind: LeaderMigrationConfiguration\napiVersion: controllermanager.config.k8s.io/v1\nleaderName: moving\ncontrollerLeaders:\n${leaders.join('')}`,
      );
      return `--leader-migration-config=${path}`;
    };
    const startOld = async () => {
      const { program, args, env } = await ccmCommand('upstream', h.cluster, h.cloud, [
        ...ELECTION,
        config('kube-controller-manager'),
      ]);
      const old = startProcess(program, args, { env });
      h.cluster.onStop(() => old.stop());
      return old;
    };
    let slot = 0;
    const activeManagers = async () => {
      h.aws.clearCalls();
      await createService(h.client, 'default', `web-${++slot}`, slot);
      await h.hostname(`web-${slot}`);
      return [
        ...new Set(
          h.aws
            .mutations()
            .map(({ headers }) =>
              String(headers['user-agent']).includes('aws-sdk-go') ? 'old' : 'ccm',
            ),
        ),
      ];
    };
    const holder = async (name: string) =>
      (await h.client.get(Lease, { namespace: 'kube-system', name }))?.spec.holderIdentity;

    const old = await startOld();
    expect(await activeManagers()).toEqual(['old']);
    const ccm = h.run(...ELECTION, config('cloud-controller-manager'));
    await expect
      .poll(() => ccm.output())
      .toContain('"Started controller" controller="cloud-node-controller"');
    expect(await activeManagers()).toEqual(['old']);
    expect(ccm.output()).not.toContain('"Started controller" controller="service-lb-controller"');

    await old.stop('SIGTERM');
    expect(await activeManagers()).toEqual(['ccm']);
    const before = await holder('kube-controller-manager');
    await startOld();
    await expect.poll(() => holder('kube-controller-manager')).not.toBe(before);
    expect(await activeManagers()).toEqual(['ccm']);
    expect(await ccm.stop()).toBe(0);
    expect(await activeManagers()).toEqual(['old']);
  },
);
