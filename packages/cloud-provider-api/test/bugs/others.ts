// Bugs in routes, volumes, orphans and diagnostics.

import type { CloudService, Finding, Route } from '../../src/index.js';
import { broken, brokenApi, type Bug, none, remembering } from './planting.js';

const listing = (edit: (route: Route) => Route | []) =>
  broken('routes', (good) => ({
    list: async (nodes, call) => (await good.list(nodes, call)).flatMap(edit),
  }));

const owning = (edit: (services: readonly CloudService[]) => readonly CloudService[]) =>
  broken('orphans', (good) => ({
    list: (listServices, call) => good.list(() => listServices().then(edit), call),
  }));

const finding = (status: Finding['status']) => () =>
  Promise.resolve([{ check: 'cloud', status, message: 'so it is' }]);

let counter = 0;

export const otherBugs: Bug[] = [
  [
    'lists only the routes of Nodes',
    listing((route) => (route.nodeName ? route : [])),
    /target that is no Node/,
  ],
  [
    'lists no route as a blackhole',
    listing((route) => ({ ...route, blackhole: false })),
    /no working route/,
  ],
  [
    'takes a target that is no Node for a blackhole',
    listing((route) => ({ ...route, blackhole: !route.nodeName })),
    /target that is no Node/,
  ],
  [
    'lists no IPv6 route',
    listing((route) => (route.destinationCidr.includes(':') ? [] : route)),
    /each IP family/,
  ],
  [
    'caches its routes',
    broken('routes', (good) => ({ list: remembering(good.list) })),
    /list and create read the cloud/,
  ],
  [
    'makes one route for each Node',
    broken('routes', (good) => ({ create: remembering(good.create) })),
    /each of its ranges|list and create read the cloud/,
  ],
  [
    'deletes only the routes of Nodes',
    broken('routes', (good) => ({
      async delete(route, call) {
        if (route.nodeName) await good.delete(route, call);
      },
    })),
    /Node are gone can be deleted/,
  ],
  [
    'deletes every route',
    broken('routes', (good) => ({
      async delete(_, call) {
        for (const route of await good.list([], call)) await good.delete(route, call);
      },
    })),
    /only the given route/,
  ],
  [
    "lists every cluster's routes and orphans",
    brokenApi(() => ({ scope: '' })),
    /another cluster's (routes|resources)/,
  ],

  [
    'makes a new volume on a retry',
    broken('volumes', (good) => ({
      create: (request, call) => good.create({ ...request, name: `${counter++}` }, call),
    })),
    /once for each name|volumes: create (can be repeated|finishes)/,
  ],
  [
    'makes every volume in its own zone',
    broken('volumes', (good) => ({
      create: (request, call) => good.create({ ...request, zone: 'north' }, call),
    })),
    /zone that was asked for/,
  ],
  [
    'detaches a volume from whichever machine has it',
    broken('volumes', (good) => ({
      async detach(id, node, call) {
        const { providerID } = (await good.describe(id, call)).attachments[0] ?? {};
        await good.detach(id, { ...node, spec: { providerID } }, call);
      },
    })),
    /never taken/,
  ],
  [
    'detaches every volume of the machine',
    broken('volumes', (good, { state }) => ({
      async detach(_, node, call) {
        for (const id of state.tables.volumes.keys()) await good.detach(id, node, call);
      },
    })),
    /only the given volume/,
  ],
  [
    'misreports devices, sizes and labels',
    broken('volumes', (good) => ({
      attach: (id, node, call) => good.attach(id, node, call).then(() => '/dev/sdb'),
      resize: (id, size, call) => good.resize(id, size, call).then(() => size),
      labels: () => Promise.resolve({}),
    })),
    /device of its own|never shrinks|labels give/,
  ],

  ['finds no orphan', broken('orphans', () => ({ list: none })), /vanished Service/],
  [
    'takes only Services of type LoadBalancer for owners',
    owning((services) => services.filter(({ spec }) => spec?.type === 'LoadBalancer')),
    /still owns/,
  ],
  [
    'takes a failed list of Services for an empty one',
    broken('orphans', (good) => ({
      list: (listServices, call) => good.list(() => listServices().catch(none), call),
    })),
    /cannot be listed/,
  ],
  [
    'lists the Services before it reads the cloud',
    broken('orphans', (good) => ({
      async list(listServices, call) {
        const services = await listServices();
        return good.list(() => Promise.resolve(services), call);
      },
    })),
    /created during the list/,
  ],
  [
    'deletes orphans without a fresh read',
    broken('orphans', (good) => ({
      delete: (orphans, _, call) => good.delete(orphans, none, call),
    })),
    /still owns|cannot be listed/,
  ],
  [
    'deletes every orphan',
    broken('orphans', (good) => ({
      delete: async (_, listServices, call) =>
        good.delete(await good.list(listServices, call), listServices, call),
    })),
    /only the given orphans/,
  ],
  [
    "takes any Nodes for its own cluster's",
    broken('orphans', () => ({ isOtherCluster: () => Promise.resolve(false) })),
    /isOtherCluster/,
  ],

  ['gives no remedy', broken('diagnostics', () => ({ diagnose: finding('error') })), /remedy/],
  [
    'finds all to be well without looking',
    broken('diagnostics', () => ({ diagnose: finding('ok'), checkEssentials: finding('ok') })),
    /notices an outage/,
  ],
  [
    'finds an essential error in a sound cluster',
    broken('diagnostics', () => ({ checkEssentials: finding('error') })),
    /sound cluster/,
  ],
  [
    'names no Node in its health',
    broken('diagnostics', (good) => ({
      describeHealth: (service, _, call) => good.describeHealth(service, [], call),
    })),
    /describeHealth names/,
  ],
];
