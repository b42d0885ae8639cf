const ACTIONS = {
  ec2: `
    AttachVolume AuthorizeSecurityGroupIngress CreateRoute CreateSecurityGroup CreateTags
    CreateVolume DeleteRoute DeleteSecurityGroup DeleteVolume DescribeAvailabilityZones
    DescribeInstances DescribeInstanceTopology DescribeRegions DescribeRouteTables
    DescribeSecurityGroups DescribeSubnets DescribeVolumes DescribeVpcs DetachVolume
    ModifyInstanceAttribute ModifyVolume RevokeSecurityGroupIngress`,
  elasticloadbalancing: `
    AddTags ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets ConfigureHealthCheck
    CreateListener CreateLoadBalancer CreateLoadBalancerListeners CreateLoadBalancerPolicy
    CreateTargetGroup DeleteListener DeleteLoadBalancer DeleteLoadBalancerListeners
    DeleteTargetGroup DeregisterInstancesFromLoadBalancer DeregisterTargets DescribeListeners
    DescribeLoadBalancerAttributes DescribeLoadBalancerPolicies DescribeLoadBalancers
    DescribeTargetGroups DescribeTargetHealth DetachLoadBalancerFromSubnets ModifyListener
    ModifyLoadBalancerAttributes ModifyTargetGroup RegisterInstancesWithLoadBalancer
    RegisterTargets SetLoadBalancerPoliciesForBackendServer SetLoadBalancerPoliciesOfListener
    SetSecurityGroups`,
  kms: 'DescribeKey',
  // No policy can deny this one.
  sts: 'GetCallerIdentity',
};

/** What the IAM policy that cloud-provider-aws documents for the control plane allows. */
export const DOCUMENTED_POLICY: ReadonlySet<string> = new Set(
  Object.entries(ACTIONS).flatMap(([service, actions]) =>
    actions
      .trim()
      .split(/\s+/)
      .map((action) => `${service}:${action}`),
  ),
);
