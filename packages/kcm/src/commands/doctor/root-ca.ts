import {
  checkValidity,
  type ExaminedCluster,
  type Finding,
  longestLived,
  readCertificates,
} from '@outtree/controller-framework/component';

const check = 'root CA';
const FLAG = '--root-ca-file';

/** Whether pods could verify the API server with the bundle that they would be given. */
export async function checkRootCa(
  path: string,
  cluster: ExaminedCluster | undefined,
  now: number,
): Promise<Finding[]> {
  const remedy = `give ${FLAG} the CA of the API server's certificate`;
  if (!path) {
    if (!cluster) return [];
    return cluster.caBundle
      ? [{ check, status: 'ok', message: "pods get the kubeconfig's CA" }]
      : [{ check, status: 'error', message: 'pods would get an empty bundle', remedy }];
  }
  const { pem, certificates } = readCertificates('root-ca-file', path);
  const subject = { check, what: FLAG, remedy: 'rotate the CA' };
  const validity = checkValidity(subject, longestLived(certificates), now);
  if (!cluster?.objectionOf) return [validity];
  const objection = await cluster.objectionOf(pem);
  if (objection === undefined)
    return [validity, { check, status: 'ok', message: `${FLAG} verifies the API server` }];
  return [
    validity,
    {
      check,
      status: 'error',
      message: `${FLAG} does not verify the API server: ${objection}`,
      remedy: `${remedy}; if a load balancer has its own certificate, run again with --master and an API server's own address`,
    },
  ];
}
