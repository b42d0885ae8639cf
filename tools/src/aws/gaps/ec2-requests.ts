import { AwsError, type Layer, strings, structures } from '../protocol.js';

const MAX_FILTER_VALUES = 200;

/** What EC2 checks before it looks at any resource. */
export const ec2Requests: Layer = (request, next) => {
  if (request.service !== 'ec2') return next(request);
  const { params } = request;
  if (params.DryRun === 'true') {
    const message = 'Request would have succeeded, but DryRun flag is set.';
    throw new AwsError('DryRunOperation', message, 412);
  }
  const values = structures(params, 'Filter').flatMap((filter) => strings(filter, 'Value'));
  if (values.length > MAX_FILTER_VALUES) {
    throw new AwsError(
      'FilterLimitExceeded',
      `The maximum number of filter values specified on a single call is ${MAX_FILTER_VALUES}`,
    );
  }
  if (request.action === 'DescribeInstances' && params.MaxResults && params['InstanceId.1']) {
    throw new AwsError(
      'InvalidParameterCombination',
      'The parameter instancesSet cannot be used with the parameter maxResults',
    );
  }
  return next(request);
};
