# They expect the scrape jobs kube-controller-manager and outtree-ccm, and outtree-shadow for shadows.
# Each runbook_url is a path in the repository. Put the address of your copy before it.
groups:
  - name: outtree
    rules:
      - alert: OuttreeDown
        expr: max by (job) (up{job=~"kube-controller-manager|outtree-ccm"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'No replica of {{ $labels.job }} can be scraped. Read the logs of its pods.'
          runbook_url: docs/runbook.md#outtreedown
      - alert: OuttreeCcmAbsent
        expr: absent(up{job="outtree-ccm"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No ccm pod is found, so new Nodes stay tainted. Describe its Deployment.
          runbook_url: docs/runbook.md#outtreeccmabsent
      - alert: OuttreeNoLeader
        expr: max by (job, name) (leader_election_master_status{job=~"kube-controller-manager|outtree-ccm"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'No replica of {{ $labels.job }} holds the Lease {{ $labels.name }}. See who does.'
          runbook_url: docs/runbook.md#outtreenoleader
      - alert: OuttreeNotReady
        expr: min by (job, name) (kubernetes_healthcheck{job=~"kube-controller-manager|outtree-ccm", type="readyz"}) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: 'A replica of {{ $labels.job }} fails the readiness check {{ $labels.name }}, so it cannot do all its work. Its log gives the cause.'
          runbook_url: docs/runbook.md#outtreenotready
      - alert: OuttreeWatchFailing
        expr: max by (job, resource) (cache_failing_seconds{job=~"kube-controller-manager|outtree-ccm"}) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.job }} cannot list or watch {{ $labels.resource }}, so it misses their changes. Its log gives the cause.'
          runbook_url: docs/runbook.md#outtreewatchfailing
      - alert: OuttreeApiServerErrors
        expr: |
          sum by (job) (rate(rest_client_requests_total{job=~"kube-controller-manager|outtree-ccm", code=~"401|5..|<error>"}[5m]))
            / sum by (job) (rate(rest_client_requests_total{job=~"kube-controller-manager|outtree-ccm"}[5m])) > 0.05
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Over 5% of the API requests of {{ $labels.job }} fail. Its log gives the cause.'
          runbook_url: docs/runbook.md#outtreeapiservererrors
      - alert: OuttreeCacheBehind
        expr: max by (job, resource) (cache_lag_seconds{job=~"kube-controller-manager|outtree-ccm"}) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The watch of {{ $labels.resource }} in {{ $labels.job }} is over a minute behind, and controllers wait for it.'
          runbook_url: docs/runbook.md#outtreecachebehind
      - alert: OuttreeQueueBacklog
        expr: max by (job, name) (workqueue_depth{job=~"kube-controller-manager|outtree-ccm"}) > 100
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'The queue {{ $labels.name }} of {{ $labels.job }} does not drain. Raise its workers or --kube-api-qps.'
          runbook_url: docs/runbook.md#outtreequeuebacklog
      - alert: OuttreeReconcilesFailing
        # A failing key is retried at least every 1000 s.
        expr: sum by (job, name) (increase(workqueue_retries_total{job="outtree-ccm"}[20m])) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: 'The queue {{ $labels.name }} of ccm has had failures for an hour. /debug/reconciles lists them.'
          runbook_url: docs/runbook.md#outtreereconcilesfailing
      - alert: OuttreeKcmReconcilesFailing
        # Its retries are no signal, because a busy cluster always has some.
        expr: max by (job, controller) (controller_failing_keys{job="kube-controller-manager"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.controller }} has kept failing on some objects for half an hour. /debug/reconciles lists them.'
          runbook_url: docs/runbook.md#outtreekcmreconcilesfailing
      - alert: OuttreeChangeHeld
        expr: max by (job, controller, reason, release) (controller_held_changes{job=~"kube-controller-manager|outtree-ccm"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.controller }} holds a change for the reason {{ $labels.reason }}. Read its ChangeHeld event, and if the change is right, run: {{ $labels.release }}'
          runbook_url: docs/runbook.md#outtreechangeheld
      - alert: OuttreeReleaseUnsupported
        expr: min by (job, release, server) (kubernetes_release_supported{job=~"kube-controller-manager|outtree-ccm"}) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.job }} does not know the release of the API server, "{{ $labels.server }}", and behaves as {{ $labels.release }}. Upgrade the older of the two, or go back to upstream.'
          runbook_url: docs/runbook.md#outtreereleaseunsupported
      - alert: OuttreeEventLoopBlocked
        expr: nodejs_eventloop_lag_p99_seconds{job=~"kube-controller-manager|outtree-ccm"} > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} stalls for over a second at a time, and may lose its Lease. Give it more CPU.'
          runbook_url: docs/runbook.md#outtreeeventloopblocked
      - alert: OuttreeAwsThrottled
        expr: sum by (operation_name) (rate(cloudprovider_aws_api_throttled_requests_total{job="outtree-ccm"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "AWS throttles {{ $labels.operation_name }}. Find what else uses the account's request rate."
          runbook_url: docs/runbook.md#outtreeawsthrottled
      - alert: OuttreeAwsDenied
        expr: sum by (operation) (increase(cloudprovider_aws_api_response_status_total{job="outtree-ccm", status_code=~"401|403"}[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'AWS keeps denying {{ $labels.operation }}. Run ccm doctor.'
          runbook_url: docs/runbook.md#outtreeawsdenied
      - alert: OuttreeShadowDisagrees
        expr: sum by (job, controller, reason) (shadow_disagreements{job="outtree-shadow"}) > 0
        for: 5m
        labels: { severity: info }
        annotations:
          summary: 'In a shadow, {{ $labels.controller }} wants a change for the reason {{ $labels.reason }} that the live manager does not make. /debug/shadow shows it.'
          runbook_url: docs/runbook.md#outtreeshadowdisagrees
