import { isRecord } from '@outtree/controller-framework';
import type { PodTemplateSpec } from '@outtree/controller-framework/kinds';

type Fields = Record<string, unknown>;
/** Fills in what is absent from one field. */
type Rule = (value: unknown) => unknown;

function or(fallback: unknown): Rule {
  return (value) => value ?? fallback;
}

/** For an object, or for each one in a list. What is absent stays so. */
function within(rules: Record<string, Rule>): Rule {
  const fill: Rule = (value) => {
    if (Array.isArray(value)) return value.map(fill);
    if (!isRecord(value)) return value;
    const filled: Fields = { ...value };
    for (const [name, rule] of Object.entries(rules)) filled[name] = rule(value[name]);
    return filled;
  };
  return fill;
}

const httpGet = within({ path: or('/'), scheme: or('HTTP') });
const probe = within({
  httpGet,
  grpc: within({ service: or('') }),
  timeoutSeconds: or(1),
  periodSeconds: or(10),
  successThreshold: or(1),
  failureThreshold: or(3),
});
const podField = within({
  fieldRef: within({ apiVersion: or('v1') }),
  resourceFieldRef: within({ divisor: or('0') }),
});
const container = within({
  resources: or({}),
  terminationMessagePath: or('/dev/termination-log'),
  terminationMessagePolicy: or('File'),
  ports: within({ protocol: or('TCP') }),
  env: within({ valueFrom: podField }),
  livenessProbe: probe,
  readinessProbe: probe,
  startupProbe: probe,
  lifecycle: within({ postStart: within({ httpGet }), preStop: within({ httpGet }) }),
});
const containers: Rule = (value) =>
  container(
    (value as Fields[] | undefined)?.map((each) => ({
      imagePullPolicy: followsLatest(each.image as string | undefined) ? 'Always' : 'IfNotPresent',
      ...each,
    })),
  );
const defaultMode = or(0o644);
const volume = within({
  configMap: within({ defaultMode }),
  secret: within({ defaultMode }),
  downwardAPI: within({ defaultMode, items: podField }),
  projected: within({
    defaultMode,
    sources: within({
      downwardAPI: within({ items: podField }),
      serviceAccountToken: within({ expirationSeconds: or(3600) }),
    }),
  }),
  ephemeral: within({
    volumeClaimTemplate: within({
      metadata: or({}),
      spec: within({ volumeMode: or('Filesystem') }),
    }),
  }),
  hostPath: within({ type: or('') }),
  iscsi: within({ iscsiInterface: or('default') }),
  rbd: within({ pool: or('rbd'), user: or('admin'), keyring: or('/etc/ceph/keyring') }),
  scaleIO: within({ storageMode: or('ThinProvisioned'), fsType: or('xfs') }),
  azureDisk: within({
    cachingMode: or('ReadWrite'),
    fsType: or('ext4'),
    kind: or('Shared'),
    readOnly: or(false),
  }),
});
const podSpec = within({
  containers,
  initContainers: containers,
  volumes: volume,
  dnsPolicy: or('ClusterFirst'),
  restartPolicy: or('Always'),
  schedulerName: or('default-scheduler'),
  securityContext: or({}),
  terminationGracePeriodSeconds: or(30),
});

/** An image with neither a tag nor a digest means `latest`. */
function followsLatest(image = ''): boolean {
  return /(^|\/)[^/:@]+$|:latest(@|$)/.test(image);
}

/** The template with the defaults that the 1.34 API server gives it. */
export function withDefaults(template: PodTemplateSpec): PodTemplateSpec {
  return { ...template, spec: podSpec(template.spec) as PodTemplateSpec['spec'] };
}
