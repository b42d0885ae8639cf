import type { ProviderMetrics } from '@outtree/cloud-provider-api';
import type { AwsError } from './errors.js';

export type RecordRequest = (
  request: { readonly service: string; readonly operation: string; readonly seconds: number },
  error?: AwsError,
) => void;

const PREFIX = 'cloudprovider_aws_api_';

export function requestMetrics(metrics: ProviderMetrics | undefined): RecordRequest {
  if (!metrics) return () => undefined;
  const durations = metrics.histogram({
    name: `${PREFIX}request_duration_seconds`,
    help: 'How long successful AWS requests took.',
    labelNames: ['request'],
  });
  const errors = metrics.counter({
    name: `${PREFIX}request_errors`,
    help: 'AWS requests that failed.',
    labelNames: ['request'],
  });
  const throttles = metrics.counter({
    name: `${PREFIX}throttled_requests_total`,
    help: 'AWS requests refused for their rate.',
    labelNames: ['operation_name'],
  });
  const statuses = metrics.counter({
    name: `${PREFIX}response_status_total`,
    help: 'AWS replies with an HTTP status of 400 or more.',
    labelNames: ['service', 'operation', 'status_code'],
  });

  return ({ service, operation, seconds }, error) => {
    const request = requestLabel(operation);
    if (!error) {
      durations.observe({ request }, seconds);
      return;
    }
    errors.inc({ request });
    if (error.throttled) throttles.inc({ operation_name: operation });
    if (error.status) statuses.inc({ service, operation, status_code: String(error.status) });
  };
}

function requestLabel(operation: string): string {
  // Dashboards know this one in the singular.
  if (operation === 'DescribeInstances') return 'describe_instance';
  return operation.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase();
}
