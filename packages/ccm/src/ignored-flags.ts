import { flag, type FlagSet } from '@outtree/controller-framework';
import { componentFlags } from '@outtree/controller-framework/component';

const { ignored } = flag;
const IN_KCM = 'kcm gives Nodes their pod ranges.';
const NO_WEBHOOKS = 'No webhook is served.';

/** Upstream's flags that mean nothing here. They parse, so that an existing command line works. */
export const ignoredFlags: FlagSet = {
  ...componentFlags,
  'allocate-node-cidrs': ignored(flag.boolean(false, IN_KCM)),
  'cidr-allocator-type': ignored(flag.string('', IN_KCM)),
  'allow-untagged-cloud': ignored(flag.boolean(false, 'A cluster ID is always needed.')),
  'node-sync-period': ignored(flag.duration('0s', 'Nodes are watched.')),
  webhooks: ignored(flag.list([], NO_WEBHOOKS)),
  'webhook-bind-address': ignored(flag.string('', NO_WEBHOOKS)),
  'webhook-cert-dir': ignored(flag.string('', NO_WEBHOOKS)),
  'webhook-disable-http2-serving': ignored(flag.boolean(false, NO_WEBHOOKS)),
  'webhook-secure-port': ignored(flag.integer(0, NO_WEBHOOKS)),
  'webhook-tls-cert-file': ignored(flag.string('', NO_WEBHOOKS)),
  'webhook-tls-cipher-suites': ignored(flag.list([], NO_WEBHOOKS)),
  'webhook-tls-curve-preferences': ignored(flag.list([], NO_WEBHOOKS)),
  'webhook-tls-min-version': ignored(flag.string('', NO_WEBHOOKS)),
  'webhook-tls-private-key-file': ignored(flag.string('', NO_WEBHOOKS)),
  'webhook-tls-sni-cert-key': ignored(flag.list([], NO_WEBHOOKS)),
};
