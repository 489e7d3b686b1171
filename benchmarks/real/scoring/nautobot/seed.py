"""This program creates and fills Nautobot's database. It runs in Nautobot's own virtual environment.

It writes two files to the working folder: `state.sql`, the query for all that a user can change, and
`handles.json`, which gives the handle of each seeded record by its UUID.
"""

import json
import random
import uuid
from datetime import UTC, datetime
from pathlib import Path

import contents
import nautobot
from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction

SEEDED_AT = datetime(2025, 3, 31, 9, tzinfo=UTC)

# These hold logs, or are derived from other records. A tag's assignments are shown on the tagged record.
SKIPPED_MODELS = {"dcim.cablepath", "extras.objectchange", "extras.taggeditem"}
SKIPPED_FIELDS = {"id", "created", "last_updated", "last_login", "broadcast", "ipam.prefix.parent"}


def main():
    # Django's models take their ids from uuid4, which therefore has to be replaced before they load.
    numbers = random.Random(0)
    uuid.uuid4 = lambda: uuid.UUID(int=numbers.getrandbits(128), version=4)
    nautobot.setup()
    call_command("migrate", interactive=False, verbosity=0)
    numbers.seed(1)
    with transaction.atomic():
        saved = save(contents.records())
        backdate()
    handles = {str(record.pk): handle for (_, handle), record in saved.items() if record.pk}
    Path("handles.json").write_text(json.dumps({key: one for key, one in handles.items() if len(key) == 36}))
    Path("state.sql").write_text("\nUNION ALL\n".join(map(query, shown_models())))


def save(records):
    """Validate and save the records, and return them with Nautobot's own, by model and handle."""
    saved = {}
    for label in ("extras.status", "extras.role", "ipam.namespace"):
        saved |= {(label, record.name): record for record in apps.get_model(label).objects.all()}
    for kind in apps.get_model("contenttypes.contenttype").objects.all():
        saved["contenttypes.contenttype", f"{kind.app_label}.{kind.model}"] = kind
    for label, handle, fields in records:
        model = apps.get_model(label)
        relations = {field.name: field for field in model._meta.get_fields() if field.related_model}
        values, lists = {}, {}
        for name, value in fields.items():
            target = relations[name].related_model._meta.label_lower if name in relations else None
            if isinstance(value, tuple):
                values[name] = saved[value]
            elif target and isinstance(value, list):
                lists[name] = [saved[target, one] for one in value]
            elif target:
                values[name] = saved[target, value]
            else:
                values[name] = value
        if record := saved.get((label, handle)):
            model.objects.filter(pk=record.pk).update(**values)
            continue
        record = saved[label, handle] = model(**values)
        if label == "users.user":
            record.password = "!"  # Django takes this for a password that nobody can sign in with.
        record.validated_save()
        for name, members in lists.items():
            getattr(record, name).set(members)
    return saved


def backdate():
    """Replace the times that the records took from the clock."""
    with connection.cursor() as cursor:
        for model in shown_models():
            for field in model._meta.local_concrete_fields:
                if field.name in ("created", "last_updated", "date_joined"):
                    cursor.execute(f"UPDATE {model._meta.db_table} SET {field.column} = %s", [SEEDED_AT])


def shown_models():
    return [
        model
        for model in apps.get_models()
        if (model.__module__.startswith("nautobot.") or model._meta.label_lower == "auth.group")
        and model._meta.label_lower not in SKIPPED_MODELS
        and model._meta.managed
        and not model._meta.proxy
    ]


def query(model):
    """Return the SQL that lists a model's records, each as a JSON array of its collection, id and fields."""
    label, fields = model._meta.label_lower, {}
    for field in model._meta.local_concrete_fields:
        derived = field.name.startswith("_") and field.name != "_custom_field_data"
        if not derived and not {field.name, f"{label}.{field.name}"} & SKIPPED_FIELDS:
            fields[field.name] = f'r."{field.column}"'
    for field in model._meta.many_to_many:
        through = field.remote_field.through._meta
        if through.label_lower == "extras.taggeditem":
            fields[field.name] = "ARRAY(SELECT tag_id FROM extras_taggeditem WHERE object_id = r.id)"
        elif through.auto_created:
            rows = f'"{through.db_table}" WHERE {field.m2m_column_name()} = r.id'
            fields[field.name] = f"ARRAY(SELECT {field.m2m_reverse_name()} FROM {rows})"
    columns = ", ".join(f'{value} AS "{name}"' for name, value in fields.items())
    row = f"(SELECT to_jsonb(f) FROM (SELECT {columns}) f)"
    key = f'r."{model._meta.pk.column}"::text'
    return f"SELECT jsonb_build_array('{label}', {key}, {row}) FROM \"{model._meta.db_table}\" r"


if __name__ == "__main__":
    main()
