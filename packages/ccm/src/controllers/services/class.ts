// Pure: `--load-balancer-class`, and the names that follow from it. The empty class is "no class".

import { createHash } from 'node:crypto';
import { LOAD_BALANCER_FINALIZER } from '@outtree/cloud-provider-api';
import { flag } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';

export const FINALIZER_PREFIX = 'load-balancer.outtree.io/';
const DNS_LABEL = /^[a-z\d]([a-z\d-]*[a-z\d])?$/;
const NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;

export const classFlags = {
  'load-balancer-class': flag.custom(
    'name',
    '',
    'Serve only the Services with this spec.loadBalancerClass, beside another manager. The class then has a Lease of its own, and --controllers defaults to service-lb-controller.',
    (text) => text && parseClass(text),
  ),
};

/** The API server takes what it would take as the key of a label. */
function parseClass(text: string): string {
  const slash = text.indexOf('/');
  const prefix = text.slice(0, slash);
  const isPrefixValid =
    slash < 0 || (prefix.length <= 253 && prefix.split('.').every((part) => DNS_LABEL.test(part)));
  if (isPrefixValid && NAME.test(text.slice(slash + 1))) return text;
  throw new SyntaxError(
    `${JSON.stringify(text)} is not a class such as example.com/internal: it must be at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end, after an optional DNS name in lower case and "/"`,
  );
}

/** Fits into any object's name, and differs for each class. The chart derives the same. */
function shortNameOf(className: string): string {
  const readable = className
    .toLowerCase()
    .replace(/[^a-z\d]/g, '-')
    .slice(0, 24);
  return `${readable}-${createHash('sha256').update(className).digest('hex').slice(0, 8)}`;
}

export function leaseNameOf(className: string): string {
  return `cloud-controller-manager-${shortNameOf(className)}`;
}

/**
 * A class cannot use the standard finalizer: any manager that finds that on a Service which it does
 * not serve may delete the load balancer, and remove the finalizer.
 */
export function finalizerOf(className: string): string {
  return className ? FINALIZER_PREFIX + shortNameOf(className) : LOAD_BALANCER_FINALIZER;
}

/** Of all the managers that may have a load balancer for the Service. */
export function managerFinalizers({ metadata: { finalizers = [] } }: Service): string[] {
  return finalizers.filter(
    (name) => name === LOAD_BALANCER_FINALIZER || name.startsWith(FINALIZER_PREFIX),
  );
}

export function classOf(service: Service): string {
  return service.spec.loadBalancerClass ?? '';
}
