import { controlledBy, defineController, reconcile } from '@outtree/controller-framework';
import { Deployment } from '@outtree/controller-framework/kinds';
import { Website } from './website.js';

export const websiteController = defineController({
  name: 'website-controller',
  setup({ cache }) {
    const deployments = cache.of(Deployment);
    return reconcile(cache.of(Website))
      .owns(deployments)
      .finalizer('example.com/take-down', async (site, { client }) => {
        for (const owned of deployments.ownedBy(site)) await client.delete(Deployment, owned);
      })
      .with(async (site, { client }) => {
        const { namespace, name } = site.metadata;
        const labels = { website: name };
        const containers = [{ name: 'web', image: site.spec.image }];
        // eslint-disable-next-line @typescript-eslint/no-deprecated
        const { status } = await client.createOrPatch(Deployment, deployments.get(site.metadata), {
          metadata: { namespace, name, ownerReferences: [controlledBy(site)] },
          spec: {
            replicas: site.spec.replicas,
            selector: { matchLabels: labels },
            template: { metadata: { labels }, spec: { containers } },
          },
        });
        await client.updateStatus(Website, site, { readyReplicas: status.readyReplicas ?? 0 });
      });
  },
});
