# For the Prometheus JMX exporter. The metrics are listed in reference/metrics.md.
includeObjectNames: ["io.bucketpool:type=Pool,*"]
rules:
  - pattern: '^io\.bucketpool<type=Pool, name="?(.*?)"?><>(in_use|idle|open|waiting|effective_max_pool_size|active_buckets|reclaimed_buckets|suspended):'
    attrNameSnakeCase: true
    name: bucketpool_$2
    labels: {pool: $1}
    type: GAUGE
  - pattern: '^io\.bucketpool<type=Pool, name="?(.*?)"?><>(borrows|timeouts|refusals|connects|connect_failures|buckets_added|buckets_reclaimed|promotions|moves|leaks|session_resets):'
    attrNameSnakeCase: true
    name: bucketpool_$2_total
    labels: {pool: $1}
    type: COUNTER
  - pattern: '^io\.bucketpool<type=Pool, name="?(.*?)"?><>closed_(\w+):'
    attrNameSnakeCase: true
    name: bucketpool_closed_total
    labels: {pool: $1, reason: $2}
    type: COUNTER
  - pattern: '^io\.bucketpool<type=Pool, name="?(.*?)"?><>wait_(\w+)_micros:'
    attrNameSnakeCase: true
    name: bucketpool_wait_seconds
    labels: {pool: $1, percentile: $2}
    type: GAUGE
    valueFactor: 0.000001
