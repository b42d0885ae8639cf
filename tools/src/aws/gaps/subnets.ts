import { editReply, type Layer, members, onActions } from '../protocol.js';

/** Moto lists only the IPv6 ranges that are associated, but garbles the field that says so. */
export const subnets: Layer = onActions('ec2', {
  async DescribeSubnets(request, next) {
    return editReply(await next(request), 'subnetId', (subnet) => {
      for (const block of members(subnet, 'ipv6CidrBlockAssociationSet')) {
        block.ipv6CidrBlockState = { state: 'associated' };
      }
    });
  },
});
