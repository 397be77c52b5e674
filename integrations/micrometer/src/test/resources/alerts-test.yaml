# For promtool. "1x30" is the value 1 for five minutes, and "0+1x30" rises by 1 every ten seconds.
rule_files: [../../../../../docs/alerts.yaml]
evaluation_interval: 10s
tests:
  - name: BucketpoolExhausted
    interval: 10s
    input_series:
      - {series: 'db_client_connection_timeouts_total{case="timeout"}', values: 0x6 1x60}
      - {series: 'db_client_connection_timeouts_total{case="long ago"}', values: 7x66}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolExhausted", alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{case="timeout"}', value: 1}]
      - expr: count by (case) (ALERTS{alertname="BucketpoolExhausted", alertstate="firing"})
        eval_time: 8m
        exp_samples: []
  - name: BucketpoolRefusing
    interval: 10s
    input_series:
      - {series: 'bucketpool_refusals_total{case="refusal"}', values: 0x6 1x60}
      - {series: 'bucketpool_refusals_total{case="long ago"}', values: 7x66}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolRefusing", alertstate="firing"})
        eval_time: 2m
        exp_samples: [{labels: '{case="refusal"}', value: 1}]
      - expr: count by (case) (ALERTS{alertname="BucketpoolRefusing", alertstate="firing"})
        eval_time: 8m
        exp_samples: []
  - name: BucketpoolConnectsFailing
    interval: 10s
    input_series:
      - {series: 'bucketpool_failed_connects_total{case="outage"}', values: 0+1x36}
      - {series: 'bucketpool_failed_connects_total{case="one failure"}', values: 0 1x36}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolConnectsFailing", alertstate="firing"})
        eval_time: 3m
        exp_samples: []
      - expr: count by (case) (ALERTS{alertname="BucketpoolConnectsFailing", alertstate="firing"})
        eval_time: 4m
        exp_samples: [{labels: '{case="outage"}', value: 1}]
  - name: BucketpoolLeak
    interval: 10s
    input_series:
      - {series: 'bucketpool_longest_unused_hold_seconds{case="leak"}', values: 0+10x36}
      - {series: 'bucketpool_longest_unused_hold_seconds{case="long hold"}', values: 0+10x24 0x12}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolLeak", alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (case) (ALERTS{alertname="BucketpoolLeak", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{case="leak"}', value: 1}]
  - name: BucketpoolNoWritableNode
    interval: 10s
    input_series:
      - {series: 'bucketpool_no_writable_node{case="lost"}', values: 0 1x12 0x12}
      - {series: 'bucketpool_no_writable_node{case="failover"}', values: 0x3 1x2 0x18}
      - {series: 'bucketpool_no_writable_node{case="well"}', values: 0x24}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolNoWritableNode", alertstate="firing"})
        eval_time: 1m
        exp_samples: [{labels: '{case="lost"}', value: 1}]
      - expr: count by (case) (ALERTS{alertname="BucketpoolNoWritableNode", alertstate="firing"})
        eval_time: 3m
        exp_samples: []
  - name: BucketpoolTwoWritableNodes
    interval: 10s
    input_series:
      - {series: 'bucketpool_node_rival{case="left writable"}', values: 0 1x12 0x12}
      - {series: 'bucketpool_node_rival{case="fenced soon"}', values: 0x3 1x2 0x18}
      - {series: 'bucketpool_node_rival{case="well"}', values: 0x24}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolTwoWritableNodes", alertstate="firing"})
        eval_time: 1m
        exp_samples: [{labels: '{case="left writable"}', value: 1}]
      - expr: count by (case) (ALERTS{alertname="BucketpoolTwoWritableNodes", alertstate="firing"})
        eval_time: 3m
        exp_samples: []
  - name: BucketpoolReplicaLagging
    interval: 10s
    input_series:
      - {series: 'bucketpool_node_lag_seconds{case="paused"}', values: 40x24 0x12}
      - {series: 'bucketpool_node_lag_seconds{case="burst"}', values: 0x11 40x8 0x16}
      - {series: 'bucketpool_node_lag_seconds{case="well"}', values: 0x36}
      - {series: 'bucketpool_node_lag_seconds{case="drained"}', values: -1x36}
      - {series: 'bucketpool_node_finding{case="drained", finding="lagging"}', values: 1x36}
      - {series: 'bucketpool_node_finding{case="paused", finding="lagging"}', values: 1x24 0x12}
      - {series: 'bucketpool_node_finding{case="burst", finding="lagging"}', values: 0x11 1x8 0x16}
      - {series: 'bucketpool_node_finding{case="well", finding="lagging"}', values: 0x36}
      - {series: 'bucketpool_node_finding{case="well", finding="sound"}', values: 1x36}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolReplicaLagging", alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{case="paused"}', value: 1}]
      - expr: count by (case) (ALERTS{alertname="BucketpoolReplicaLagging", alertstate="firing"})
        eval_time: 5m
        exp_samples: []
  - name: BucketpoolHeldBackBySharedLimit
    interval: 10s
    input_series:
      - {series: 'bucketpool_shared_holds_back{case="always"}', values: 0x30 1x36 0x36}
      - {series: 'bucketpool_shared_holds_back{case="mostly"}', values: 0x30 1x7 0 1x7 0 1x7 0 1x7 0 0x36}
      - {series: 'bucketpool_shared_holds_back{case="burst"}', values: 0x59 1x7 0x36}
      - {series: 'bucketpool_shared_holds_back{case="well"}', values: 0x102}
    promql_expr_test:
      - expr: count by (case) (ALERTS{alertname="BucketpoolHeldBackBySharedLimit", alertstate="firing"})
        eval_time: 11m
        exp_samples: [{labels: '{case="always"}', value: 1}, {labels: '{case="mostly"}', value: 1}]
      - expr: count by (case) (ALERTS{alertname="BucketpoolHeldBackBySharedLimit", alertstate="firing"})
        eval_time: 16m
        exp_samples: []
