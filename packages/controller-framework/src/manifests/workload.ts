import { type Installation, webhookObjects } from '../webhooks/names.js';
import { type Manifest, NAME_LABEL } from './manifest.js';

/** For releasing the Lease, and answering the last calls of a webhook. */
const EXIT_SECONDS = 15;
/** The user `node` of Node.js's images. The kubelet can check only a number. */
const USER = 1000;
const CERT_FOLDER = '/var/run/webhook-certificate';

export interface Workload extends Installation {
  readonly image: string;
  readonly args: readonly string[];
  readonly replicas: number;
  /** How long it may go on after it is told to stop. */
  readonly drainMs: number;
  /** Zero for none. */
  readonly healthPort: number;
  /** Zero for none. */
  readonly webhookPort: number;
  /** The Secret that cert-manager fills. */
  readonly certificateSecret?: string;
  /** Without an election, an old pod and a new one must not run together. */
  readonly runsAlone: boolean;
}

/** The Deployment, with a Service if it has webhooks and a disruption budget if it has replicas. */
export function workloadOf(workload: Workload): Manifest[] {
  const { name, namespace, replicas, webhookPort, runsAlone } = workload;
  const metadata = { name, namespace };
  const labels = { [NAME_LABEL]: name };
  const selector = { matchLabels: labels };
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata,
    spec: {
      replicas,
      selector,
      strategy: runsAlone
        ? { type: 'Recreate' }
        : { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
      template: { metadata: { labels }, spec: podOf(workload, selector) },
    },
  };
  const service = {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: webhookObjects(workload),
    spec: { selector: labels, ports: [{ name: 'webhooks', port: 443, targetPort: 'webhooks' }] },
  };
  const budget = {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata,
    spec: { selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
  };
  return [...(webhookPort ? [service] : []), deployment, ...(replicas > 1 ? [budget] : [])];
}

function podOf(workload: Workload, labelSelector: object): object {
  const { name, image, args, drainMs, healthPort, webhookPort, certificateSecret } = workload;
  const probe = (path: string): object => ({
    httpGet: { path, port: 'health' },
    timeoutSeconds: 5,
  });
  const allArgs = [...args, ...(certificateSecret ? [`--webhook-cert-dir=${CERT_FOLDER}`] : [])];
  const container = {
    name: 'operator',
    image,
    // The kubelet would expand `$(NAME)`, and halve `$$`.
    args: allArgs.map((arg) => arg.split('$').join('$$')),
    ports: [
      { name: 'health', containerPort: healthPort },
      { name: 'webhooks', containerPort: webhookPort },
    ].filter(({ containerPort }) => containerPort > 0),
    ...(healthPort > 0 && {
      startupProbe: { ...probe('/healthz'), periodSeconds: 2, failureThreshold: 90 },
      livenessProbe: { ...probe('/healthz'), failureThreshold: 6 },
      // The Service leads only to ready pods, and a cache can wait for a conversion.
      readinessProbe: { ...probe(webhookPort ? '/readyz/webhooks' : '/readyz'), periodSeconds: 5 },
    }),
    resources: { requests: { cpu: '50m', memory: '128Mi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
    volumeMounts: certificateSecret && [
      { name: 'certificate', mountPath: CERT_FOLDER, readOnly: true },
    ],
  };
  return {
    serviceAccountName: name,
    terminationGracePeriodSeconds: Math.ceil(drainMs / 1000) + EXIT_SECONDS,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    topologySpreadConstraints: [
      {
        topologyKey: 'kubernetes.io/hostname',
        maxSkew: 1,
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector,
      },
    ],
    containers: [container],
    volumes: certificateSecret && [
      { name: 'certificate', secret: { secretName: certificateSecret } },
    ],
  };
}
