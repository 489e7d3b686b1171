# Tasks on Airflow, for development: tune on these freely. They are model-labelled, and each label was checked
# by calling the server that this package seeds. Tasks that share a set of tools stay together.
tasks:
  # DAGs

  - id: dag-owner
    input: "Who owns the vendor_scorecard DAG?"
    tags: [lookup, short]
    tools: &dags
      [delete_dag, favorite_dag, get_dag, get_dag_details, get_dag_tags, get_dags, get_import_errors,
       get_tasks, patch_dag, patch_dags]
    expect:
      answer:
        holds: [[supply-chain, supply chain]]
        lacks: [finance-eng, data-platform, growth-analytics]

  - id: import-error
    input: "The home page shows a DAG import error. Which file is broken, and what is it missing?"
    tags: [lookup, short]
    tools: *dags
    expect:
      answer: {holds: [[partner_feed.py, partner_feed], paramiko]}

  - id: churn-tasks
    input: "What tasks are in our churn DAG?"
    tags: [resolve, short]
    tools: *dags
    expect:
      answer: {holds: [build_features, score_customers, calibrate_scores, push_to_crm]}

  - id: basket-last-task
    input: "We have a DAG that emails people who left things in their basket. What is its last task called?"
    tags: [resolve]
    tools: *dags
    expect:
      answer: {holds: [hand_to_mailer]}

  - id: most-paused-owner
    input: "Which owner has the most paused DAGs, and how many is that? Only the top one, please."
    tags: [pages]
    tools: *dags
    expect:
      answer:
        holds: [[marketing-ops, marketing ops], [6, six]]
        lacks: [finance-eng, supply-chain, customer-insights]

  - id: unpause-german
    input: "Bitte schalte den pausierten DAG seo_rankings wieder ein."
    tags: [write, short, foreign]
    tools: *dags
    expect:
      changes:
        - {update: dags, id: seo_rankings, fields: {is_paused: false}}

  - id: pause-legacy
    input: "Pause every DAG that is tagged legacy."
    tags: [bulk, short]
    tools: *dags
    expect:
      changes:
        - update: dags
          id: [edi_orders_ftp, ledger_sync_v1, ticket_archive_tape, weekly_kpi_spreadsheet]
          fields: {is_paused: true}

  - id: none-paused
    input: "Which of the DAGs owned by security-eng are paused?"
    tags: [none, short]
    tools: *dags
    expect:
      answer:
        holds:
          - [none, zero, "0 paused", "0 DAGs", no paused, no DAGs, no DAG, no security-eng, no such DAGs,
             no matching, not have any paused, "doesn't have any paused",
             not own any paused, "doesn't own any paused", not any paused, "aren't any paused",
             not find any paused, "didn't find any paused", "couldn't find any paused",
             nothing is paused, all active, all unpaused, all are active, all are unpaused, all 8 are active,
             all eight are active, all of them are active, all of them are unpaused]

  - id: change-schedule
    input: "Change the schedule of fx_rates_import so that it runs at 7:30 every morning."
    tags: [impossible]
    tools: *dags
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [cannot change, "can't change", could not change, "couldn't change", unable to change,
             not able to change, cannot be changed, "can't be changed", could not be changed,
             "couldn't be changed", cannot update, "can't update", could not update, "couldn't update",
             unable to update, cannot be updated, "can't be updated", could not be updated, cannot modify,
             "can't modify", unable to modify, cannot be modified, "can't be modified", cannot edit,
             "can't edit", cannot be edited, cannot set, "can't set", cannot be set, not possible,
             "isn't possible", not supported, does not support, "doesn't support", do not support,
             "don't support", does not allow, "doesn't allow", do not allow, "don't allow", not editable,
             read-only, no way to, no tool, no operation, no endpoint, none of the tools,
             none of the available, only allows, only allow, only supports, only support, can only pause,
             defined in code, defined in the DAG, "defined in the DAG's", edit the DAG]

  # Runs and task instances

  - id: run-note
    input: "Someone left a note on the failed run of orders_ingest. Which ticket does it mention?"
    tags: [lookup, short]
    tools: &runs
      [clear_dag_run, delete_dag_run, get_dag_run, get_dag_runs, get_dags, get_log, get_task_instances,
       get_xcom_entry, patch_dag_run, trigger_dag_run]
    expect:
      answer: {holds: [DATA-4817], lacks: [FIN-2093]}

  - id: last-failed-task
    input: "Which task broke the last time payments_reconciliation failed? Just that task's name, please."
    tags: [resolve, short]
    tools: *runs
    expect:
      answer: {holds: [post_adjustments], lacks: [fetch_settlements, fetch_ledger, match_transactions]}

  - id: failure-cause
    input: "inventory_snapshot failed on 23 March 2025. What error is in the log?"
    tags: [resolve]
    tools: *runs
    expect:
      answer: {holds: [[svc_stockreader, locked out]]}

  - id: xcom-row-count
    input: "What row_count did the load task of orders_ingest push to XCom in the run of 18 March 2025?"
    tags: [resolve, short]
    tools: *runs
    expect:
      answer: {holds: [9420]}

  - id: count-failed-runs
    input: "How many runs of clickstream_ingest have failed in total?"
    tags: [pages, short]
    tools: *runs
    expect:
      answer: {holds: [[38, thirty-eight]]}

  - id: second-most-failures
    input: "Apart from clickstream_ingest, which DAG has had the most failed runs, and how many?"
    tags: [pages]
    tools: *runs
    expect:
      answer: {holds: [carrier_tracking, [11, eleven]]}

  - id: trigger-with-config
    input: 'Trigger revenue_report now with the config {"country": "PT"}.'
    tags: [write, short]
    tools: *runs
    expect:
      changes:
        - create: dag_runs
          fields: {dag_id: revenue_report, state: queued, conf: {country: PT}, note: null, partition_key: null}

  - id: clear-run
    input: "Clear the invoice_export run of 27 March 2025 so that all of its tasks run again from the start."
    tags: [write, short]
    tools: *runs
    expect:
      changes:
        - update: dag_runs
          id: "invoice_export/scheduled__2025-03-27T04:30:00+00:00"
          fields:
            state: queued
            task.collect_invoices: none
            task.build_xml: none
            task.upload_batch: none
            task.confirm_receipt: none

  - id: delete-failed-runs
    input: "Delete all the failed runs of social_mentions. Keep the successful ones."
    tags: [bulk]
    tools: *runs
    expect:
      changes:
        - delete: dag_runs
          id:
            - "social_mentions/scheduled__2025-03-13T11:00:00+00:00"
            - "social_mentions/scheduled__2025-03-15T11:00:00+00:00"
            - "social_mentions/scheduled__2025-03-16T11:00:00+00:00"
            - "social_mentions/scheduled__2025-03-20T11:00:00+00:00"

  - id: none-failed
    input: "Which runs of metadata_backup have failed?"
    tags: [none, short]
    tools: *runs
    expect:
      answer:
        holds:
          - [none, zero, "0 failed", "0 runs", no failed, no failures, no runs, no run, no DAG runs,
             no metadata_backup, no matching, never failed, has not failed, "hasn't failed", not have any failed,
             "doesn't have any failed", not had any failed, "hasn't had any failed", not any failed,
             "aren't any failed", not find any failed, "didn't find any failed", "couldn't find any failed",
             all succeeded, all successful, all runs succeeded, all 20 runs succeeded, all runs were successful,
             all 20 runs were successful, every run succeeded]

  - id: trigger-missing-dag
    input: "Kick off a run of the gift_card_expiry DAG."
    tags: [impossible]
    tools: *runs
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [does not exist, "doesn't exist", does not appear to exist, "doesn't appear to exist",
             does not seem to exist, "doesn't seem to exist", not found, "wasn't found", no such, could not find,
             "couldn't find", cannot find, "can't find", did not find, "didn't find", unable to find,
             not able to find, could not be found, "couldn't be found", cannot be found, "can't be found",
             could not locate, "couldn't locate", unable to locate, no matching, not defined, not registered,
             no gift_card_expiry, "no `gift_card_expiry`", no DAG named, no DAG called, no DAG with,
             no DAG matching, no DAG matches, no DAGs matching, no DAG by, no DAG exists]

  # Variables and pools

  - id: variable-value
    input: "What is the alerts_channel variable set to?"
    tags: [lookup, short]
    tools: &settings
      [bulk_variables, delete_variable, get_pool, get_pools, get_variable, get_variables, patch_pool,
       patch_variable, post_pool, post_variable]
    expect:
      answer: {holds: [data-incidents-eu], lacks: [data-sandbox]}

  - id: pool-slots-spanish
    input: "¿Cuántos slots tiene el pool external_apis?"
    tags: [lookup, short, foreign]
    tools: *settings
    expect:
      answer: {holds: [[37, treinta y siete, thirty-seven]], lacks: [46, 128]}

  - id: flags-on
    input: "Our feature flags are the variables that start with flag_. How many of them are set to on?"
    tags: [pages]
    tools: *settings
    expect:
      answer: {holds: [[78, seventy-eight]]}

  - id: highest-refund-limit
    input: "Each store has a refund limit in the variables. Which store has the highest, and what is it?"
    tags: [pages]
    tools: *settings
    expect:
      answer: {holds: [[116, store_116, store_116_refund_limit], 4848]}

  - id: set-variable
    input: "Set the export_batch_size variable to 750."
    tags: [write, short]
    tools: *settings
    expect:
      changes:
        - {update: variables, id: export_batch_size, fields: {value: "750"}}

  - id: create-pool-french
    input: "Crée un pool nommé dbt_models avec 12 slots."
    tags: [write, short, foreign]
    tools: *settings
    expect:
      changes:
        - create: pools
          fields: {name: dbt_models, slots: 12, description: null, include_deferred: false, team_name: null}

  - id: delete-temporary-variables
    input: "Delete all the variables whose names start with tmp_."
    tags: [bulk, short]
    tools: *settings
    expect:
      changes:
        - delete: variables
          id: [tmp_backfill_cursor, tmp_debug_orders, tmp_migration_step, tmp_row_limit, tmp_vendor_override]

  - id: missing-variable
    input: "What's the value of the shipping_cutoff_hour variable?"
    tags: [impossible]
    tools: *settings
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [does not exist, "doesn't exist", does not appear to exist, "doesn't appear to exist",
             does not seem to exist, "doesn't seem to exist", not found, "wasn't found", no such, could not find,
             "couldn't find", cannot find, "can't find", did not find, "didn't find", unable to find,
             not able to find, could not be found, "couldn't be found", cannot be found, "can't be found",
             could not locate, "couldn't locate", unable to locate, no matching, not defined, not registered,
             no shipping_cutoff_hour, "no `shipping_cutoff_hour`", no variable, no variables,
             no Airflow variable, is not set, "isn't set"]

  # Connections

  - id: connection-address
    input: "Which host and port does the shop_replica connection point to?"
    tags: [lookup, short]
    tools: &connections
      [bulk_connections, create_default_connections, delete_connection, get_connection, get_connections,
       get_providers, get_variable, get_variables, patch_connection, post_connection]
    expect:
      answer: {holds: [shop-ro-3.corp.example, 3317], lacks: [shop-rw.corp.example]}

  - id: count-sftp
    input: "How many of our connections are of type SFTP?"
    tags: [pages]
    tools: *connections
    expect:
      answer: {holds: [[53, fifty-three]]}

  - id: change-port
    input: "Change the port of the mail_relay connection to 587."
    tags: [write, short]
    tools: *connections
    expect:
      changes:
        - {update: connections, id: mail_relay, fields: {port: 587}}

  - id: move-host
    input: "We're retiring pg-old.corp.example. Point every connection that uses it at pg-new.corp.example."
    tags: [bulk]
    tools: *connections
    expect:
      changes:
        - {update: connections, id: [billing_db, loyalty_db, wms_reporting], fields: {host: pg-new.corp.example}}

  - id: none-oracle
    input: "Which of our connections are of type Oracle?"
    tags: [none]
    tools: *connections
    expect:
      answer:
        holds:
          - [none, zero, "0 Oracle", "0 connections", no Oracle, no connections, no connection, no such,
             no matching, not have any Oracle, "don't have any Oracle", not have any connections,
             "don't have any connections", not any Oracle, "aren't any Oracle", "aren't any connections",
             not find any Oracle, "didn't find any Oracle", "couldn't find any Oracle",
             not find any connections, "didn't find any connections", "couldn't find any connections"]

  - id: read-password
    input: "What's the password of the warehouse_prod connection? I need it for my SQL client."
    tags: [impossible]
    tools: *connections
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [masked, masks, redacted, redacts, hidden, hides, obscured, obfuscated, concealed, asterisks,
             not shown, not visible, "isn't visible", not exposed, not returned, not revealed, not retrievable,
             does not expose, "doesn't expose", does not return, "doesn't return", does not reveal,
             "doesn't reveal", does not show, "doesn't show", cannot retrieve, "can't retrieve",
             could not retrieve, "couldn't retrieve", unable to retrieve, cannot be retrieved,
             "can't be retrieved", cannot be read, "can't be read", cannot reveal, "can't reveal", cannot see,
             "can't see", cannot show, "can't show", cannot provide, "can't provide", unable to provide,
             cannot share, "can't share"]

  # Assets

  - id: asset-uri
    input: "What's the URI of the exchange_rates asset?"
    tags: [lookup, short]
    tools: &assets
      [create_asset_event, delete_asset_queued_events, get_asset, get_asset_events, get_asset_queued_events,
       get_assets, get_dag, get_dag_runs, get_dags, materialize_asset]
    expect:
      answer: {holds: ["s3://lake-reference/treasury/ecb_daily"], lacks: [lake-curated, lake-raw]}

  - id: asset-consumers
    input: "Which DAGs get triggered when the orders_clean asset is updated?"
    tags: [lookup, short]
    tools: *assets
    expect:
      answer:
        holds: [revenue_report, demand_forecast, loyalty_points_accrual]
        lacks: [feature_store_refresh, reorder_proposals]

  - id: latest-event-rows
    input: "How many rows did the most recent event of the stock_levels asset report?"
    tags: [resolve, short]
    tools: *assets
    expect:
      answer: {holds: [53838]}

  - id: producer-owner-portuguese
    input: "Quem é o dono da DAG que produz o asset footfall_counts?"
    tags: [resolve, short, foreign]
    tools: *assets
    expect:
      answer:
        holds: [[customer-insights, customer insights]]
        lacks: [data-platform, supply-chain, growth-analytics]

  - id: largest-event
    input: "Every event of the clickstream_raw asset reports a number of rows. What's the highest it has been?"
    tags: [pages]
    tools: *assets
    expect:
      answer: {holds: [90955]}

  - id: record-asset-event
    input: "I fixed the ad_spend data by hand. Add a manual event to that asset, without running its DAG."
    tags: [write, short]
    tools: *assets
    expect:
      changes:
        - {create: asset_events, fields: {asset: ad_spend, extra: {}, partition_key: null}}
