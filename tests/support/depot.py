"""A fleet depot in the style of a Django REST API: UUIDs, references without names, choices, and a search."""

import uuid
from typing import Any, Literal

from fastapi import FastAPI, HTTPException, Request
from pydantic import BaseModel, create_model


class Reference(BaseModel):
    id: str
    url: str


class Choice(BaseModel):
    value: str
    label: str


class Region(BaseModel):
    id: str
    name: str


class Garage(BaseModel):
    id: str
    name: str
    region: Reference
    phone: str


class Make(BaseModel):
    id: str
    designation: str
    payload_kg: int


class Van(BaseModel):
    id: str
    url: str
    name: str
    vin: str
    garage: Reference
    make: Reference
    fuel: Choice
    status: Literal["active", "repair", "retired"]
    mileage: int
    tags: list[str]
    notes: str
    inspected_at: str | None
    door_code: str


class VanEdit(BaseModel):
    name: str | None = None
    garage: str | None = None
    make: str | None = None
    status: Literal["active", "repair", "retired"] | None = None
    mileage: int | None = None
    tags: list[str] | None = None
    notes: str | None = None


class NewVan(VanEdit):
    name: str
    garage: str


class Depot:
    """`requests` has each method with its path and query."""

    def __init__(self, vans=60):
        regions = [self._record("regions", name=name) for name in ("North", "South")]
        places = [("Leeds Central", 0), ("York Road", 0), ("Brighton", 1), ("Leeds East", 0), ("Zürich", 1)]
        garages = [
            self._record("garages", name=name, region=_reference(regions[at]), phone=f"0113 496 0{n}7{n}")
            for n, (name, at) in enumerate(places)
        ]
        kinds = [("Transit L2", 1200), ("Sprinter 314", 1500), ("e-Berlingo", 800)]
        makes = [self._record("makes", designation=name, payload_kg=load) for name, load in kinds]
        self.records = {"regions": regions, "garages": garages, "makes": makes, "vans": []}
        for at in range(vans):
            fuel = "electric" if at % 3 == 2 else "diesel"
            self.records["vans"].append(
                self._record(
                    "vans",
                    name=f"{'tmp_' if at in (7, 8) else 'tmpl' if at == 9 else ''}van-{at:03}",
                    vin=f"WF0X{at * 7919 % 100_000:05}",
                    garage=_reference(garages[at % 4]),
                    make=_reference(makes[at % 3]),
                    fuel={"value": fuel, "label": fuel.title()},
                    status="repair" if at % 10 == 4 else "retired" if at % 20 == 1 else "active",
                    mileage=at * 3571 % 90_000 + 500,
                    tags=["chilled"] * (at % 6 == 0) + ["tail-lift"] * (at % 4 == 0),
                    notes="The windscreen is cracked after a stone hit it." if at == 12 else "",
                    inspected_at=f"2026-03-{at % 28 + 1:02}T09:30:00Z" if at % 7 else None,
                    door_code="********",
                )
            )
        self.requests = []
        self.app = FastAPI()
        self.app.middleware("http")(self._note)
        for name, model in (("regions", Region), ("garages", Garage), ("makes", Make), ("vans", Van)):
            self._add_reads(name, model)
        self._add_others()

    @property
    def writes(self):
        return [one for one in self.requests if not one.startswith("GET")]

    def named(self, table, name):
        return next(one for one in self.records[table] if one["name"] == name)

    def _record(self, table, **fields):
        key = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{table}/{next(iter(fields.values()))}"))
        return {"id": key, "url": f"http://depot.test/{table}/{key}/", **fields}

    def _at(self, table, key):
        for record in self.records[table]:
            if record["id"] == key:
                return record
        raise HTTPException(404, "Not found.")

    async def _note(self, request: Request, call_next):
        if request.url.path != "/openapi.json":
            self.requests.append(f"{request.method} {request.url.path}?{request.url.query}".rstrip("?"))
        return await call_next(request)

    def _add_reads(self, table, model):
        page = create_model(f"{model.__name__}Page", count=int, results=list[model])

        @self.app.get(
            f"/{table}/", operation_id=f"{table}_list", summary=f"List {table}", response_model=page
        )
        def list_all(q: str = "", limit: int = 50, offset: int = 0):
            found = [one for one in self.records[table] if q.lower() in str(one.get("name", "")).lower()]
            return {"count": len(found), "results": found[offset : offset + min(limit, 100)]}

        @self.app.get(
            f"/{table}/{{id}}/", operation_id=f"{table}_read", summary="Read one", response_model=model
        )
        def read(id: str):
            return self._at(table, id)

    def _add_others(self):
        def edited(van, edit):
            for name, value in edit.model_dump(exclude_unset=True).items():
                van[name] = _reference(self._at(f"{name}s", value)) if name in ("garage", "make") else value
            return van

        @self.app.post("/vans/", operation_id="vans_create", summary="Create a van", status_code=201)
        def create(new: NewVan) -> Van:
            blank = self.records["vans"][0] | {"tags": []} | self._record("vans", name=new.name)
            self.records["vans"].append(edited(blank, new))
            return blank

        @self.app.patch("/vans/{id}/", operation_id="vans_update", summary="Update a van")
        def update(id: str, edit: VanEdit) -> Van:
            return edited(self._at("vans", id), edit)

        @self.app.delete("/vans/{id}/", operation_id="vans_delete", summary="Delete a van", status_code=204)
        def delete(id: str) -> None:
            self.records["vans"].remove(self._at("vans", id))

        @self.app.get("/logout", operation_id="logout", summary="End the session at the garage")
        def logout() -> dict[str, Any]:
            return {"ok": True}

        @self.app.post(
            "/distance", operation_id="distance", summary="Work out the driving distance between towns"
        )
        def distance(origin: str, destination: str) -> dict[str, int]:
            return {"km": 40}


def _reference(record):
    return {"id": record["id"], "url": record["url"]}
