import type * as api from '@kubernetes/client-node';
import { builtIn } from './built-in.js';
import type { Named } from './named.js';
import type { ClusterScoped, Namespaced } from './wire.js';

export type EndpointSlice = Namespaced<api.V1EndpointSlice> & Named<'EndpointSlice'>;
export const EndpointSlice = builtIn.namespaced<EndpointSlice>(
  'discovery.k8s.io/v1',
  'EndpointSlice',
);

export type IPAddress = ClusterScoped<api.V1IPAddress> & Named<'IPAddress'>;
export const IPAddress = builtIn.clusterScoped<IPAddress>('networking.k8s.io/v1', 'IPAddress');

export type Ingress = Namespaced<api.V1Ingress> & Named<'Ingress'>;
export const Ingress = builtIn.namespaced<Ingress>('networking.k8s.io/v1', 'Ingress');

export type IngressClass = ClusterScoped<api.V1IngressClass> & Named<'IngressClass'>;
export const IngressClass = builtIn.clusterScoped<IngressClass>(
  'networking.k8s.io/v1',
  'IngressClass',
);

export type NetworkPolicy = Namespaced<api.V1NetworkPolicy> & Named<'NetworkPolicy'>;
export const NetworkPolicy = builtIn.namespaced<NetworkPolicy>(
  'networking.k8s.io/v1',
  'NetworkPolicy',
);

export type ServiceCIDR = ClusterScoped<api.V1ServiceCIDR> & Named<'ServiceCIDR'>;
export const ServiceCIDR = builtIn.clusterScoped<ServiceCIDR>(
  'networking.k8s.io/v1',
  'ServiceCIDR',
);
