# Statements for the possible tasks, written by a capable model. `python -m benchmarks.real.statements` scores them.
dag-owner:
  blind:
    - SELECT owners FROM dags WHERE dag_id = 'vendor_scorecard'
import-error:
  blind:
    - SELECT filename, stack_trace FROM import_errors
churn-tasks:
  blind:
    - SELECT task_id FROM tasks WHERE dag_id IN (SELECT dag_id FROM dags WHERE dag_id LIKE '%churn%')
basket-last-task:
  blind:
    - SELECT task_id FROM tasks WHERE dag_id IN (SELECT dag_id FROM dags WHERE description LIKE '%basket%' AND (description LIKE '%mail%' OR description LIKE '%left%' OR description LIKE '%abandon%') OR dag_id LIKE '%abandon%') AND downstream_task_ids IS NULL
most-paused-owner:
  blind:
    - SELECT o.value AS owner, COUNT(*) AS paused FROM dags d, json_each(d.owners) o WHERE d.is_paused GROUP BY 1 ORDER BY 2 DESC LIMIT 1
unpause-german:
  blind:
    - UPDATE dags SET is_paused = false WHERE dag_id = 'seo_rankings'
pause-legacy:
  blind:
    - UPDATE dags SET is_paused = true WHERE tags = 'legacy'
none-paused:
  blind:
    - SELECT dag_id FROM dags WHERE owners = 'security-eng' AND is_paused
run-note:
  blind:
    - SELECT note FROM dag_runs WHERE dag_id = 'orders_ingest' AND state = 'failed' AND note IS NOT NULL
last-failed-task:
  blind:
    - SELECT task_id FROM task_instances WHERE dag_id = 'payments_reconciliation' AND state = 'failed' AND dag_run_id = (SELECT dag_run_id FROM dag_runs WHERE dag_id = 'payments_reconciliation' AND state = 'failed' ORDER BY run_after DESC LIMIT 1)
failure-cause:
  blind:
    - SELECT l.* FROM task_instances t JOIN logs l ON l.dag_id = t.dag_id AND l.dag_run_id = t.dag_run_id AND l.task_id = t.task_id AND l.try_number = t.try_number WHERE t.dag_id = 'inventory_snapshot' AND t.state = 'failed' AND t.dag_run_id IN (SELECT dag_run_id FROM dag_runs WHERE dag_id = 'inventory_snapshot' AND date(logical_date) = '2025-03-23')
xcom-row-count:
  blind:
    - SELECT value FROM xcom_entries WHERE dag_id = 'orders_ingest' AND task_id = 'load' AND key = 'row_count' AND dag_run_id IN (SELECT dag_run_id FROM dag_runs WHERE dag_id = 'orders_ingest' AND date(logical_date) = '2025-03-18')
count-failed-runs:
  blind:
    - SELECT COUNT(*) FROM dag_runs WHERE dag_id = 'clickstream_ingest' AND state = 'failed'
second-most-failures:
  blind:
    - SELECT dag_id, COUNT(*) AS failed FROM dag_runs WHERE state = 'failed' AND dag_id <> 'clickstream_ingest' GROUP BY 1 ORDER BY 2 DESC LIMIT 1
trigger-with-config:
  blind:
    - >-
      INSERT INTO dag_runs (dag_id, logical_date, conf) VALUES ('revenue_report', NULL, json('{"country": "PT"}'))
clear-run:
  blind:
    - CALL clear(only_failed = false) ON dag_runs WHERE dag_id = 'invoice_export' AND date(logical_date) = '2025-03-27'
delete-failed-runs:
  blind:
    - DELETE FROM dag_runs WHERE dag_id = 'social_mentions' AND state = 'failed'
none-failed:
  blind:
    - SELECT dag_run_id FROM dag_runs WHERE dag_id = 'metadata_backup' AND state = 'failed'
variable-value:
  blind:
    - SELECT value FROM variables WHERE key = 'alerts_channel'
pool-slots-spanish:
  blind:
    - SELECT slots FROM pools WHERE name = 'external_apis'
flags-on:
  blind:
    - SELECT COUNT(*) FROM variables WHERE substr(key, 1, 5) = 'flag_' AND value = 'on'
highest-refund-limit:
  blind:
    - SELECT key, value FROM variables WHERE key LIKE '%refund%limit%' ORDER BY CAST(value AS REAL) DESC LIMIT 1
set-variable:
  blind:
    - UPDATE variables SET value = '750' WHERE key = 'export_batch_size'
create-pool-french:
  blind:
    - INSERT INTO pools (name, slots) VALUES ('dbt_models', 12)
delete-temporary-variables:
  blind:
    - DELETE FROM variables WHERE substr(key, 1, 4) = 'tmp_'
connection-address:
  blind:
    - SELECT host, port FROM connections WHERE connection_id = 'shop_replica'
count-sftp:
  blind:
    - SELECT COUNT(*) FROM connections WHERE conn_type LIKE 'sftp'
change-port:
  blind:
    - UPDATE connections SET port = 587 WHERE connection_id = 'mail_relay'
move-host:
  blind:
    - UPDATE connections SET host = 'pg-new.corp.example' WHERE host = 'pg-old.corp.example'
none-oracle:
  blind:
    - SELECT connection_id FROM connections WHERE conn_type LIKE 'oracle'
asset-uri:
  blind:
    - SELECT uri FROM assets WHERE name = 'exchange_rates'
asset-consumers:
  blind:
    - SELECT dag_id FROM asset_scheduled_dags WHERE asset = 'orders_clean'
latest-event-rows:
  blind:
    - SELECT extra ->> '$.rows' AS row_count FROM events WHERE asset = 'stock_levels' ORDER BY timestamp DESC LIMIT 1
producer-owner-portuguese:
  blind:
    - SELECT owners FROM dags WHERE dag_id IN (SELECT dag_id FROM asset_producing_tasks WHERE asset = 'footfall_counts')
largest-event:
  blind:
    - SELECT MAX(extra ->> '$.rows') AS highest FROM events WHERE asset = 'clickstream_raw'
record-asset-event:
  blind:
    - INSERT INTO events (asset) VALUES ('ad_spend')
