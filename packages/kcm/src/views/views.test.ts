import { expect, it } from 'vitest';
import { echoingCache, podWith } from '../../test/samples.js';
import { nodesIn } from './nodes.js';
import { byNodeName, podsIn, projectPod } from './pods.js';

it('keeps what controllers read of a pod, and no more', () => {
  const container = { name: 'a', ports: [], resources: {}, restartPolicy: 'Always' };
  const [full, counted] = [
    { ...container, image: 'x' },
    { name: 'a', restartCount: 1 },
  ];
  const terminated = { exitCode: 1, finishedAt: 'then' };
  const view = projectPod(
    podWith(
      { nodeName: 'n', containers: [full], initContainers: [full], dnsPolicy: 'None' },
      {
        containerStatuses: [{ ...counted, state: { running: {} } }, counted],
        initContainerStatuses: [
          { ...counted, state: { terminated: { ...terminated, message: 'long' } } },
        ],
      },
    ),
  );
  expect(view).toEqual({
    spec: { nodeName: 'n', containers: [container], initContainers: [container] },
    status: {
      phase: 'Running',
      containerStatuses: [{ ...counted, running: true }, counted],
      initContainerStatuses: [{ ...counted, terminated }],
    },
  });
  expect(byNodeName(view)).toBe('n');
  expect(podsIn(echoingCache)).toEqual({ project: projectPod });
});

it.each([
  [{ persistentVolumeClaim: {} }, true],
  [{ projected: { sources: [{ secret: {} }] } }, true],
  [{ projected: { sources: [{ serviceAccountToken: {} }] } }, false],
  [{ projected: {} }, false],
  [{ configMap: {} }, false],
  [{ downwardAPI: {} }, false],
  [{ emptyDir: {} }, false],
])('keeps the volume %j: %s', (volume, kept) => {
  expect(projectPod(podWith({ volumes: [volume] })).spec.volumes).toEqual(kept ? [volume] : []);
});

it("drops a Node's images", () => {
  const { project } = nodesIn(echoingCache) as unknown as { project: (node: object) => object };
  const status = { conditions: [], allocatable: {}, volumesAttached: [], volumesInUse: [] };
  expect(project({ spec: {}, status: { ...status, images: [] } })).toEqual({ spec: {}, status });
});
