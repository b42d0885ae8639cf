import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { objectsIn, ofKind, render, temporaryFolder } from './tools.js';

const NAME = 'app.kubernetes.io/name';
const APART = {
  topologyKey: 'kubernetes.io/hostname',
  labelSelector: { matchLabels: { [NAME]: 'outtree-ccm' } },
};
const TEXT = '  a: "b" # {{ c }}\r\n---\nkind: d\n\n';
const nodeAffinity = {
  requiredDuringSchedulingIgnoredDuringExecution: {
    nodeSelectorTerms: [{ matchExpressions: [{ key: 'pool', operator: 'Exists' }] }],
  },
};
const EVERYTHING = {
  cloudConfig: '  [Global]\r\n\tZone = "a" # b: {{ c }}',
  args: ['--tags=a=b: #c'],
  env: [{ name: 'A', value: TEXT }],
  extraVolumes: [{ name: 'trust', hostPath: { path: TEXT } }],
  extraVolumeMounts: [{ name: 'trust', mountPath: '/etc/trust: #a' }],
  podAnnotations: { 'checksum/cloud-config': 'mine', note: TEXT, port: '10258' },
  podLabels: { enabled: 'true', team: '007' },
  affinity: { nodeAffinity },
  serviceAccount: { annotations: { role: TEXT } },
  volumeLabels: true,
  migrate: { enabled: true },
  ebsCsiController: { podDisruptionBudget: true },
};

function renderWith(values: object) {
  const file = join(temporaryFolder(), 'values.yaml');
  writeFileSync(file, JSON.stringify(values));
  return render(`--values=${file}`);
}

const podIn = (rendered: string, kind = 'Deployment') => ofKind(rendered, kind)[0]!.spec.template;

test.each([
  ['replica=3', "'replica'"],
  ['tolerations[0].operator=Exists', "'key'"],
  ['mode=Plan', "'run', 'plan', 'doctor'"],
  ['migrate.enable=true', "'enable'"],
  ['migrate.subjects[0].name=me', "'kind'"],
  ['affinity.nodeAfinity.a=b', "'nodeAfinity'"],
  ['extraVolumeMounts[0].name=a', "'mountPath'"],
  ['podLabels.a=1', 'want string'],
  ['podLabels.app\\.kubernetes\\.io/name=mine', `podLabels cannot set '${NAME}'`],
])('the chart refuses the value %s', async (value, cause) => {
  await expect(render(`--set=${value}`)).rejects.toThrow(cause);
});

test('values reach the pod as they were written', async () => {
  const rendered = await renderWith(EVERYTHING);
  expect(ofKind(rendered, 'ConfigMap')).toMatchObject([
    { data: { 'cloud.conf': EVERYTHING.cloudConfig } },
  ]);
  const { metadata, spec } = podIn(rendered);
  expect(metadata).toEqual({
    labels: { [NAME]: 'outtree-ccm', ...EVERYTHING.podLabels },
    annotations: {
      ...EVERYTHING.podAnnotations,
      'checksum/cloud-config': expect.stringMatching(/^[\da-f]{64}$/) as string,
    },
  });
  const { args, env, volumeMounts } = spec!.containers[0]!;
  expect(args?.slice(-1)).toEqual(EVERYTHING.args);
  expect(env).toEqual(EVERYTHING.env);
  expect(volumeMounts?.slice(1)).toEqual(EVERYTHING.extraVolumeMounts);
  expect(spec?.volumes?.slice(1)).toEqual(EVERYTHING.extraVolumes);
});

test("a user's affinity keeps the replicas on separate Nodes", async () => {
  const required = 'requiredDuringSchedulingIgnoredDuringExecution';
  const term = { ...APART, topologyKey: 'topology.kubernetes.io/zone' };
  const preferred = {
    preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: term }],
  };
  for (const [affinity, podAntiAffinity] of [
    [{ nodeAffinity }, { [required]: [APART] }],
    [{ podAntiAffinity: preferred }, { ...preferred, [required]: [APART] }],
    [{ podAntiAffinity: { [required]: [term] } }, { [required]: [APART, term] }],
  ]) {
    const { spec } = podIn(await renderWith({ affinity }));
    expect(spec?.affinity).toEqual({ ...affinity, podAntiAffinity });
  }
});

test.each(['plan', 'doctor'])("%s has the manager's pod, and none of its names", async (mode) => {
  const [running, checking] = [
    await renderWith(EVERYTHING),
    await renderWith({ ...EVERYTHING, mode }),
  ];
  const { metadata, spec } = podIn(running);
  const name = 'outtree-ccm-check';
  const container = spec!.containers[0]!;
  const serving = ['ports', 'startupProbe', 'livenessProbe', 'readinessProbe'];
  expect(podIn(checking, 'Job')).toEqual({
    metadata: { ...metadata, labels: { ...metadata?.labels, [NAME]: name } },
    spec: {
      ...spec,
      restartPolicy: 'Never',
      serviceAccountName: name,
      affinity: { nodeAffinity },
      volumes: [{ name: 'cloud-config', configMap: { name } }, ...EVERYTHING.extraVolumes],
      containers: [
        {
          ...container,
          ...Object.fromEntries(serving.map((key) => [key, undefined])),
          args: [mode, ...container.args!],
        },
      ],
    },
  });
  expect(ofKind(checking, 'ServiceAccount')).toMatchObject([
    { metadata: EVERYTHING.serviceAccount },
  ]);
  expect(objectsIn(checking).map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
    ...['ServiceAccount', 'ConfigMap', 'ClusterRole', 'ClusterRoleBinding'].map(
      (kind) => `${kind} ${name}`,
    ),
    `Job outtree-ccm-${mode}-1`,
  ]);
});
