"""Imports the tools of an OpenAPI source, which may be one document or a folder of them."""

from pathlib import Path

from treecall.config import SourceConfig
from treecall.errors import SourceError
from treecall.tools.sources.loading.documents import DocumentReader, label_of
from treecall.tools.sources.loading.locations import folder_of
from treecall.tools.sources.openapi.library import DocumentLibrary, is_api, version_of
from treecall.tools.sources.openapi.operations import DocumentImporter
from treecall.tools.sources.openapi.overlays import Overlays
from treecall.tools.sources.openapi.references import References
from treecall.tools.tool import Skipped, Tool


def import_openapi(source: SourceConfig, reader: DocumentReader) -> list[Tool | Skipped]:
    overlays = Overlays(source.overlays, reader)
    found = _in_documents(source, reader, DocumentLibrary(reader, source.allow_references, overlays))
    overlays.check_removals()
    idle = "its target matches nothing, so it has changed nothing; check the target"
    return [*found, *(Skipped(source.name, label, idle) for label in overlays.unused)]


def _in_documents(
    source: SourceConfig, reader: DocumentReader, library: DocumentLibrary
) -> list[Tool | Skipped]:
    if library.is_single:
        return _tools(source, library, reader.home, "")
    found: list[Tool | Skipped] = []
    failures: list[SourceError] = []
    folder, has_api = folder_of(reader.home), False
    for location in library.locations:
        name = Path(location).relative_to(folder).as_posix()
        try:
            if is_api(library.read(location)):
                found += _tools(source, library, location, name)
                has_api = True
        except SourceError as error:
            failures.append(error)
            found.append(Skipped(source.name, name, str(error)))
    if not has_api:
        raise next(iter(failures), SourceError(f"no file at {reader.home} has an `openapi` or `swagger` key"))
    return found


def _tools(source: SourceConfig, library: DocumentLibrary, location: str, name: str) -> list[Tool | Skipped]:
    document, label = library.read(location), label_of(location)
    if not is_api(document):
        raise SourceError(f"{label} has no `openapi` or `swagger` key; give an OpenAPI or Swagger document")
    version = str(version_of(document)).strip()
    if version.partition(".")[0] not in ("2", "3"):
        raise SourceError(f"{label} has version {version[:20]!r}; convert it to Swagger 2.0 or OpenAPI 3")
    try:
        references = References(location, document, library)
    except RecursionError:
        raise SourceError(f"{label} is nested too deeply once its aliases are expanded") from None
    paths = references.resolved(references.root.get("paths") or {}, f"`paths` in {label}", merge=True)
    return list(DocumentImporter(source, references, label, name, version).tools(paths))
