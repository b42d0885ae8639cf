// What a stand-in for one of Kubernetes' own components needs, and an operator does not.
export { migrationFlags } from './election/leader-migration.js';
export { componentFlags, reportKubernetesVersion } from './program/kubernetes-component.js';
export type { ReleaseTable } from './manager/release-table.js';
export { kubernetesGates } from './program/releases/kubernetes-gates.js';
export { formatReference } from './program/reference.js';
export type { ShadowReport } from './shadow/shadow.js';
export { isUnsent } from './support/errors.js';
export { readCertificates, readPemFile } from './support/pem.js';
export { RecentMap } from './support/recent-map.js';
export { readTextFile } from './support/text-file.js';
export { parseYaml, readYamlMapping, yamlProblem } from './support/yaml-file.js';
export { parseInt64 } from './values/integer.js';
export { stringifyLikeGo } from './values/stringify.js';
