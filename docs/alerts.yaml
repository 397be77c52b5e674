# Prometheus alert rules for Bucketpool. Add this file to rule_files.
groups:
  - name: bucketpool
    rules:
      # A borrow has timed out in the last five minutes.
      - alert: BucketpoolExhausted
        expr: increase(db_client_connection_timeouts_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: Borrowers of pool {{ $labels.db_client_connection_pool_name }} are timing out.
          description: The console's status shows which code and which SQL hold the connections.
      # A borrow has been turned away in the last five minutes, by `maxWaiters` or to end a deadlock.
      - alert: BucketpoolRefusing
        expr: increase(bucketpool_refusals_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.db_client_connection_pool_name }} is refusing borrowers.
          description: The console's list of callers shows whose borrows are refused.
      # Connects have kept failing for three minutes.
      - alert: BucketpoolConnectsFailing
        expr: increase(bucketpool_failed_connects_total[2m]) > 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: Pool {{ $labels.db_client_connection_pool_name }} cannot open connections.
          description: The console's status shows the last failure.
      # A holder has run no statement for five minutes. Work done through `unwrap`, such as `LISTEN`, is not seen.
      - alert: BucketpoolLeak
        expr: bucketpool_longest_unused_hold_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: A connection of pool {{ $labels.db_client_connection_pool_name }} has been held unused for five minutes.
          description: The console's list of holders shows its thread and its last SQL.
      # A pool that writes to a cluster has had no node to write to for 30 seconds.
      - alert: BucketpoolNoWritableNode
        expr: bucketpool_no_writable_node > 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: Pool {{ $labels.db_client_connection_pool_name }} has no node that it can write to.
          description: The console's status says what each node claims, and why it is not believed.
      # A node other than the true primary has claimed to be writable for 30 seconds.
      - alert: BucketpoolTwoWritableNodes
        expr: bucketpool_node_rival > 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: Node {{ $labels.node }} claims to be writable, but pool {{ $labels.db_client_connection_pool_name }} does not take it for the true primary.
          description: Fence it before another client writes there, or name the true primary with the console's accept-primary.
      # A replica that answers has been past `maxReplicaLagMillis` for two minutes.
      - alert: BucketpoolReplicaLagging
        expr: bucketpool_node_finding{finding="lagging"} > 0 and ignoring (finding) bucketpool_node_lag_seconds >= 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Replica {{ $labels.node }} of pool {{ $labels.db_client_connection_pool_name }} is further behind than maxReplicaLagMillis.
          description: It does not serve until it has caught up. The console's list of nodes shows its lag.
      # A member of a fleet has needed more than its share for most of the last five minutes, and that has stayed so for two more.
      - alert: BucketpoolHeldBackBySharedLimit
        expr: avg_over_time(bucketpool_shared_holds_back[5m]) > 0.5
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.db_client_connection_pool_name }} needs more connections than its share of sharedLimit.
          description: The console's status on each member shows who holds the fleet's connections.
