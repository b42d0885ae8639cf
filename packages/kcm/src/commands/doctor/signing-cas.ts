import { checkValidity, failureOf, type Finding } from '@outtree/controller-framework/component';
import { configuredSigners } from '../../controllers/identity/certificates/authority.js';

const check = 'signing CA';

type Paths = Parameters<typeof configuredSigners>[0];

/** Judges each pair of `--cluster-signing` files by itself, so that one bad pair hides no other. */
export function checkSigningCas(paths: Paths, now: number): Finding[] {
  const given = Object.entries(paths).filter(([, path]) => path);
  const prefixes = new Set(given.map(([name]) => name.replace(/-(cert|key)-file$/, '')));
  if (prefixes.size > 0) return [...prefixes].map((prefix) => checkPair(prefix, paths, now));
  const message = "no --cluster-signing flag names a CA, so no kubelet's certificate is issued";
  return [{ check, status: 'unchecked', message }];
}

function checkPair(prefix: string, paths: Paths, now: number): Finding {
  const pair = Object.fromEntries(
    (['cert', 'key'] as const).map((part) => {
      const name = `${prefix}-${part}-file` as const;
      return [name, paths[name] ?? ''];
    }),
  );
  const what = `the certificate of --${prefix}-cert-file`;
  try {
    const certificate = configuredSigners(pair)[0]?.authority.value.certificate;
    if (certificate?.ca) {
      const remedy = 'rotate the CA, because no certificate that it issues outlasts it';
      return checkValidity({ check, what, remedy }, certificate, now);
    }
    return {
      check,
      status: 'error',
      message: `${what} is not a CA's, so nothing would accept what it signs`,
      remedy: "give the cluster's CA, which under kubeadm is /etc/kubernetes/pki/ca.crt",
    };
  } catch (error) {
    return failureOf(check, error);
  }
}
