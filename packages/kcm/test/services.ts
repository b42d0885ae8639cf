import { type PodTraits, sample, samplePod } from './samples.js';

export const HTTP = { name: 'http', port: 8080, protocol: 'TCP' };

export function service(spec = {}, metadata = {}) {
  return sample('web', metadata, {
    spec: { ports: [{ ...HTTP, port: 80, targetPort: 8080 }], ...spec },
  });
}

/** A pod with the addresses 10.0.0.ID and fd00::ID. */
export function backend(id: number, traits: PodTraits = {}, spec = {}) {
  const pod = samplePod(`web-${id}`, traits);
  const podIPs = [{ ip: `10.0.0.${id}` }, { ip: `fd00::${id}` }];
  return { ...pod, spec: { ...pod.spec, ...spec }, status: { ...pod.status, podIPs } };
}
