"""What the benchmark's Airflow holds: the data platform of an invented retailer, as of 31 March 2025."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from benchmarks.real.service import pick

NOW = datetime(2025, 3, 31, 23, 59)

# Owner -> one DAG a line: id | schedule | tags | description. A leading "-" means paused, and a schedule
# that is not a cron expression names the asset that the DAG waits for.
TEAMS = {
    "finance-eng": """
        payments_reconciliation | 15 3 * * * | finance critical | Matches card settlements with the ledger
        fx_rates_import | 0 6 * * * | finance ingest | Fetches the day's exchange rates
        invoice_export | 30 4 * * * | finance export | Sends issued invoices to the accounting system
        revenue_report | orders_clean | finance reporting | Revenue by country and channel
        vat_return_prep | 0 7 * * 1 | finance reporting | Prepares the figures for VAT returns
        refund_audit | 45 5 * * * | finance quality | Flags refunds that have no matching return
        -payroll_journal | 0 8 * * 5 | finance export | Posts payroll totals to the ledger
        ledger_sync_v1 | 0 1 * * * | finance legacy | Copies the ledger to the old reporting database
    """,
    "data-platform": """
        orders_ingest | 0 2 * * * | ingest critical | Loads the previous day's orders from the shop
        clickstream_ingest | 0 * * * * | ingest critical | Loads page views and clicks from the collector
        customers_ingest | 20 2 * * * | ingest pii | Loads new and changed customer accounts
        catalog_ingest | 40 2 * * * | ingest | Loads products and categories
        warehouse_vacuum | 0 4 * * 0 | maintenance | Reclaims space in the warehouse
        metadata_backup | 30 0 * * * | maintenance critical | Dumps the metadata database to cold storage
        freshness_checks | 0 9 * * * | quality | Alerts when a core table is out of date
        -hadoop_offload | 0 23 * * * | legacy export | Copies raw events to the old cluster
    """,
    "ml-platform": """
        churn_scoring_daily | 10 5 * * * | ml | Scores each customer's risk of leaving
        recommender_training | 0 22 * * 6 | ml gpu | Retrains the product recommender
        feature_store_refresh | customer_profiles | ml | Rebuilds customer features
        fraud_model_training | 0 21 * * 2 | ml gpu | Retrains the checkout fraud model
        demand_forecast | orders_clean | ml supply | Forecasts sales for the next eight weeks
        -search_ranker_eval | 0 12 * * 3 | ml quality | Compares search rankers on held-out queries
        -image_embeddings | 0 20 * * 4 | ml gpu | Embeds new product photos
        model_drift_monitor | 30 10 * * * | ml quality | Compares live inputs with the training data
    """,
    "marketing-ops": """
        crm_nudges | 0 10 * * * | marketing pii | Emails shoppers who left items in their basket
        ad_spend_import | 0 5 * * * | marketing ingest | Fetches spend from the advertising networks
        -newsletter_audience | 0 6 * * 4 | marketing pii | Builds the mailing list for the newsletter
        -affiliate_payouts | 0 9 * * 1 | marketing finance | Works out commissions for affiliates
        -black_friday_monitor | 0 8 * * * | marketing seasonal | Tracks campaign sales against targets
        -coupon_expiry | 5 0 * * * | marketing | Retires discount codes that have run out
        -social_mentions | 0 11 * * * | marketing ingest | Collects brand mentions
        -winback_campaign | 0 13 * * 2 | marketing pii | Picks lapsed customers for an offer
    """,
    "supply-chain": """
        inventory_snapshot | 30 1 * * * | supply critical | Records stock on hand in each depot
        vendor_scorecard | 0 7 * * 2 | reporting | Rates vendors on price and punctuality
        carrier_tracking | 15 6 * * * | supply ingest | Fetches parcel scans from the carriers
        reorder_proposals | stock_levels | supply | Proposes purchase orders for low stock
        returns_processing | 0 14 * * * | supply | Books returned parcels back into stock
        -customs_declarations | 0 15 * * * | supply export | Files declarations for parcels going abroad
        depot_capacity_plan | 0 16 * * 5 | supply reporting | Projects shelf space by depot
        edi_orders_ftp | 0 17 * * * | supply legacy | Uploads purchase orders as EDI files
    """,
    "growth-analytics": """
        funnel_metrics | 0 7 * * * | reporting | Conversion from visit to purchase
        ab_test_results | 30 7 * * * | reporting experiments | Updates the results of running experiments
        cohort_retention | 0 8 * * 1 | reporting | Repeat purchases by month of signup
        attribution_model | 0 9 * * 3 | reporting marketing | Shares out sales among marketing channels
        exec_dashboard_refresh | 45 7 * * * | reporting critical | Refreshes the leadership dashboard
        -seo_rankings | 0 3 * * 1 | ingest | Records search engine positions
        app_installs_import | 10 4 * * * | ingest | Fetches install counts from the app stores
        weekly_kpi_spreadsheet | 0 6 * * 1 | reporting legacy | Writes the weekly figures to a spreadsheet
    """,
    "customer-insights": """
        support_tickets_sync | 25 3 * * * | support ingest | Copies tickets from the help desk
        nps_survey_import | 0 12 * * 1 | support ingest | Loads satisfaction survey replies
        review_sentiment | 0 13 * * * | support ml | Classifies new product reviews
        loyalty_points_accrual | orders_clean | loyalty | Credits points for completed orders
        loyalty_tier_update | 0 2 * * 0 | loyalty | Moves members between tiers
        -call_centre_volumes | 0 18 * * * | support reporting | Calls and waiting times by hour
        store_footfall | 30 22 * * * | ingest | Loads door counter readings from the stores
        ticket_archive_tape | 0 19 * * 6 | support legacy | Archives closed tickets to tape
    """,
    "security-eng": """
        gdpr_erasure | 0 1 * * * | compliance pii | Erases the data of customers who asked for it
        access_review | 0 9 * * 1 | compliance | Lists warehouse grants for review
        audit_log_archive | 50 0 * * * | compliance | Moves audit logs to write-once storage
        pii_scanner | 0 20 * * 0 | compliance pii | Looks for personal data in unmarked columns
        key_rotation_check | 0 8 * * 3 | compliance | Reports keys that are due for rotation
        login_anomalies | 35 6 * * * | ml | Flags unusual sign-ins
        consent_sync | 0 4 * * * | compliance pii | Passes consent changes on to other systems
        cert_expiry_check | 5 8 * * * | maintenance | Warns of certificates that are about to expire
    """,
}

TASKS = {
    "payments_reconciliation": "fetch_settlements fetch_ledger match_transactions post_adjustments notify",
    "churn_scoring_daily": "build_features score_customers calibrate_scores push_to_crm",
    "crm_nudges": "find_open_baskets drop_unsubscribed render_templates hand_to_mailer",
    "inventory_snapshot": "read_depots merge_counts write_snapshot",
    "invoice_export": "collect_invoices build_xml upload_batch confirm_receipt",
}

# Name -> URI and the DAG that produces it. An asset's id is its position here, from 1.
ASSETS = {
    "ad_spend": ("s3://lake-curated/marketing/ad_spend", "ad_spend_import"),
    "carrier_scans": ("s3://lake-raw/logistics/scans", "carrier_tracking"),
    "churn_scores": ("s3://lake-models/churn/scores", "churn_scoring_daily"),
    "clickstream_raw": ("s3://lake-raw/web/clicks", "clickstream_ingest"),
    "customer_profiles": ("s3://lake-curated/crm/profiles", "customers_ingest"),
    "exchange_rates": ("s3://lake-reference/treasury/ecb_daily", "fx_rates_import"),
    "footfall_counts": ("s3://lake-raw/stores/doors", "store_footfall"),
    "orders_clean": ("s3://lake-curated/sales/orders", "orders_ingest"),
    "product_catalog": ("s3://lake-curated/shop/products", "catalog_ingest"),
    "review_labels": ("s3://lake-models/reviews/labels", "review_sentiment"),
    "stock_levels": ("s3://lake-curated/depots/stock", "inventory_snapshot"),
    "support_tickets": ("s3://lake-raw/helpdesk/tickets", "support_tickets_sync"),
    "survey_replies": ("s3://lake-raw/surveys/nps", "nps_survey_import"),
}

POOLS = {
    "warehouse": (24, "Queries against the warehouse"),
    "gpu_training": (3, "Training jobs that need a GPU"),
    "external_apis": (37, "Calls to rate-limited partners"),
    "sftp_transfers": (6, "File transfers to and from vendors"),
    "reporting": (14, "Dashboards and reports"),
    "backfills": (10, "Reruns of old dates"),
    "email_sending": (2, "Bulk mail"),
    "spark_cluster": (46, "Jobs on the shared Spark cluster"),
}
TAG_POOLS = {
    "gpu": "gpu_training",
    "reporting": "reporting",
    "ingest": "external_apis",
    "ml": "spark_cluster",
}

# DAG -> day of March -> the task that failed. The other DAGs fail now and then, by chance.
FAILURES = {
    "payments_reconciliation": {14: "fetch_settlements", 19: "fetch_ledger", 26: "post_adjustments"},
    "inventory_snapshot": {23: "read_depots"},
    "invoice_export": {27: "upload_batch"},
    "social_mentions": {13: "extract", 15: "extract", 16: "load", 20: "extract"},
    "metadata_backup": {},
    "orders_ingest": {22: "load"},
}
FAILURE_PERCENT = {"clickstream_ingest": 11, "carrier_tracking": 55}
ERRORS = {
    "read_depots": "PermissionError: account svc_stockreader is locked out of the depot database",
    "upload_batch": "TimeoutError: the accounting system did not answer within 300 seconds",
}
NOTES = {
    ("orders_ingest", 22): "Duplicate order numbers from the shop; tracked in ticket DATA-4817.",
    ("payments_reconciliation", 14): "The bank's file was late; tracked in ticket FIN-2093.",
}
IMPORT_ERROR = (
    "partner_feed.py",
    'Traceback (most recent call last):\n  File "/opt/airflow/dags/partner_feed.py", line 3, in <module>\n'
    "    import paramiko\nModuleNotFoundError: No module named 'paramiko'\n",
)


@dataclass(frozen=True)
class Dag:
    id: str
    owner: str
    schedule: str
    tags: list[str]
    description: str
    paused: bool

    @property
    def tasks(self) -> list[str]:
        return TASKS.get(self.id, "extract transform load").split()

    @property
    def pool(self) -> str:
        return next((TAG_POOLS[tag] for tag in TAG_POOLS if tag in self.tags), "default_pool")

    @property
    def outlet(self) -> str | None:
        return next((name for name, (_, producer) in ASSETS.items() if producer == self.id), None)

    def times(self) -> list[datetime]:
        """When it ran: the last 14 days if hourly, 20 if daily and 56 if weekly, less ten days if paused."""
        if self.schedule in ASSETS:
            producer = DAGS[ASSETS[self.schedule][1]]
            return [at + timedelta(hours=1) for at in producer.times() if not producer.failure(at)]
        minute, hour, _, _, weekday = self.schedule.split()
        days = 14 if hour == "*" else 20 if weekday == "*" else 56
        return [
            day.replace(hour=each, minute=int(minute))
            for day in (NOW - timedelta(days=ago) for ago in reversed(range(10 if self.paused else 0, days)))
            if weekday in ("*", str(day.isoweekday() % 7))
            for each in (range(24) if hour == "*" else [int(hour)])
        ]

    def failure(self, at: datetime) -> str | None:
        """The task that failed in the run at this time, if one did."""
        if self.id in FAILURES:
            return FAILURES[self.id].get(at.day)
        if pick(100, self.id, str(at)) < FAILURE_PERCENT.get(self.id, 7):
            return self.tasks[pick(len(self.tasks), "task", self.id, str(at))]
        return None

    def code(self) -> str:
        def asset(name: str) -> str:
            return f"[Asset(name={name!r}, uri={ASSETS[name][0]!r})]"

        lines = [
            "from datetime import datetime",
            "",
            "from airflow.providers.standard.operators.bash import BashOperator",
            "from airflow.sdk import DAG, Asset",
            "",
            "with DAG(",
            f"    {self.id!r},",
            f"    description={self.description!r},",
            f"    schedule={asset(self.schedule) if self.schedule in ASSETS else repr(self.schedule)},",
            "    start_date=datetime(2025, 1, 1),",
            f"    tags={self.tags!r},",
            f"    is_paused_upon_creation={self.paused},",
            f"    default_args={ {'owner': self.owner, 'pool': self.pool}!r},",
            "):",
        ]
        for task in self.tasks:
            outlets = f", outlets={asset(self.outlet)}" if self.outlet and task == self.tasks[-1] else ""
            lines.append(f"    {task} = BashOperator(task_id={task!r}, bash_command='echo {task}'{outlets})")
        return "\n".join([*lines, "    " + " >> ".join(self.tasks), ""])


def _dags() -> Iterator[Dag]:
    for owner, table in TEAMS.items():
        for line in table.strip().splitlines():
            name, schedule, tags, description = line.strip().split(" | ")
            yield Dag(name.lstrip("-"), owner, schedule, tags.split(), description, name.startswith("-"))


DAGS = {dag.id: dag for dag in _dags()}


def variables() -> list[dict[str, str]]:
    rows = [
        ("alerts_channel", "data-incidents-eu", "Chat channel that failure alerts go to"),
        ("alerts_channel_staging", "data-sandbox", "Chat channel for alerts from staging"),
        ("export_batch_size", "500", "Invoices in one upload"),
        ("import_batch_size", "2000", "Rows in one insert"),
        ("raw_retention_days", "395", "How long raw events are kept"),
        ("reporting_currency", "EUR", "Currency of all reports"),
        ("churn_threshold", "0.62", "Score above which a customer counts as at risk"),
        ("spark_defaults", '{"executors": 8, "memory": "12g"}', "Defaults for Spark jobs"),
        ("orders_tmp_dir", "/scratch/orders", "Working folder of the orders load"),
        ("tmp_backfill_cursor", "2025-01-17", "Left over from a backfill"),
        ("tmp_debug_orders", "true", "Extra logging for the orders load"),
        ("tmp_migration_step", "4", "Progress of the warehouse migration"),
        ("tmp_row_limit", "1000", "Cap for trial runs"),
        ("tmp_vendor_override", "none", "Left over from a vendor trial"),
    ]
    for dag in DAGS:
        for flag, text in (
            ("strict_schema", "Fail on unknown columns"),
            ("incremental", "Load changes only"),
        ):
            rows.append((f"flag_{dag}_{flag}", "on" if pick(100, dag, flag) < 60 else "off", text))
    for store in range(101, 221):
        rows.append((f"store_{store}_refund_limit", str(200 + pick(4700, "refund", store)), "In euros a day"))
    return [{"key": key, "value": value, "description": text} for key, value, text in rows]


def connections() -> list[dict[str, Any]]:
    rows = [
        ("warehouse_prod", "postgres", "dwh-primary.corp.example", 5439, "Production warehouse"),
        ("warehouse_staging", "postgres", "dwh-staging.corp.example", 5432, "Staging warehouse"),
        ("shop_replica", "mysql", "shop-ro-3.corp.example", 3317, "Read replica of the shop"),
        ("shop_primary", "mysql", "shop-rw.corp.example", 3306, "The shop's own database"),
        ("billing_db", "postgres", "pg-old.corp.example", 5432, "Invoices and credit notes"),
        ("loyalty_db", "postgres", "pg-old.corp.example", 5432, "Members and points"),
        ("wms_reporting", "postgres", "pg-old.corp.example", 5433, "Depot reports"),
        ("crm_db", "postgres", "pg-main.corp.example", 5432, "Customer accounts"),
        ("feature_cache", "redis", "cache-1.corp.example", 6379, "Online features"),
        ("helpdesk_api", "http", "helpdesk.saas.example", 443, "Help desk"),
        ("mail_relay", "smtp", "relay.corp.example", 25, "Outgoing mail"),
        ("spark_default", "spark", "spark.corp.example", 7077, "Shared Spark cluster"),
    ]
    for number in range(1, 119):
        kind, port = (("sftp", 22), ("sftp", 22), ("http", 443), ("http", 443), ("ftp", 21))[pick(5, number)]
        rows.append(
            (f"vendor_{number:03}", kind, f"feed.vendor{number}.example", port, "Price and stock feed")
        )
    return [
        {
            "connection_id": name,
            "conn_type": kind,
            "host": host,
            "port": port,
            "description": text,
            "login": f"svc_{name}",
            "password": f"made-up-{pick(10**8, name)}",
        }
        for name, kind, host, port, text in rows
    ]
