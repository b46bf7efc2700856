"""A gallery in shards on a Ray cluster, with one actor for each. Needs `ridgepair[ray]`.

Prints and features travel between the cluster's machines, so use only a cluster that may hold them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError

from . import _native
from ._native import Gallery, Ranking, Template
from .errors import Error, InputError
from .images import FilePath, Reference, to_row
from .pipeline import Enrolled, Pipeline, to_references

_POLL_SECONDS = 1.0


class ShardError(Error):
    """A shard did not respond, so there is no result."""


class _Shard:
    """Holds no state that its file does not, so that a restart loses nothing."""

    def __init__(self, path: str, settings: Mapping[str, Any]) -> None:
        self.path, self.pipeline = path, Pipeline(**settings)
        self.gallery: Gallery | None = None

    @ray.method(concurrency_group="health")
    def check_health(self) -> None:
        """Returns once the actor is running, even during another call."""

    def create_file(self) -> None:
        _native.create_gallery(self.path)

    def list_print_ids(self, rows: list["_native.Row"]) -> list[list[str]]:
        return _native.list_print_ids(rows)

    def find_enrolled_ids(self, ids: list[str]) -> list[str]:
        return _native.find_enrolled_ids(self.path, ids)

    def enroll(
        self, rows: list["_native.Row"], ids: set[str], keep_sources: bool
    ) -> list[list[str]]:
        return self.pipeline._native.enroll(self.path, rows, keep_sources, ids)

    def search(self, latent: Template, top: int) -> Ranking:
        if self.gallery is None:
            self.gallery = self.pipeline.load(self.path)
        return self.gallery.search(latent, top)


class ShardedGallery:
    """Enrols and searches gallery files as one, on the cluster that `ray.init` has joined.

    Each of `paths` must be reachable from wherever its actor runs: use shared storage, or pin the
    actors with `actor_options`, one mapping of Ray's options for each. `create` creates the files
    that do not exist. Give the same paths in the same order each time, since an id decides its shard.
    A call raises `ShardError` if an actor is not running for `timeout` seconds, as when Ray cannot
    place it; a running actor may take any time. `settings` are those of `Pipeline`.
    """

    def __init__(
        self,
        paths: Sequence[FilePath],
        *,
        create: bool = False,
        actor_options: Sequence[Mapping[str, Any]] | None = None,
        timeout: float = 60.0,
        **settings: Any,
    ) -> None:
        if not ray.is_initialized():
            raise Error("call ray.init() first")
        self.paths, self.timeout = [str(Path(path).absolute()) for path in paths], timeout
        if len(set(self.paths)) != len(paths) or not paths:
            raise InputError("give one or more shards, each with a path of its own")
        actor_class: Any = ray.remote(concurrency_groups={"health": 1})(_Shard)  # type: ignore[call-overload]
        restarts = {"max_restarts": -1, "max_task_retries": 2}
        self.actors = [
            actor_class.options(**{**restarts, **options}).remote(path, settings)
            for path, options in zip(self.paths, actor_options or [{}] * len(paths), strict=True)
        ]
        if create:
            self._gather_results([actor.create_file.remote() for actor in self.actors])

    def enroll(
        self, prints: Iterable[Reference | FilePath], *, keep_sources: bool = True
    ) -> Enrolled:
        """As `Pipeline.enroll`. Files are read by the actors."""
        references = to_references(prints)
        rows = [to_row(_make_path_absolute(reference)) for reference in references]
        # A file's name is the id of its print unless it holds several, so this is usually its shard.
        readers = [
            _native.assign_shard(reference.id or Path(row[0]).stem, len(self.actors))
            for reference, row in zip(references, rows, strict=True)
        ]
        ids_by_file = self._list_print_ids(rows, readers)
        shards_by_id = self._assign_shards(list(chain(*ids_by_file)))

        shard_rows: list[list[_native.Row]] = [[] for _ in self.actors]
        shard_ids: list[set[str]] = [set() for _ in self.actors]
        for row, ids, reader in zip(rows, ids_by_file, readers, strict=True):
            # An unreadable file has no ids, and its reader reports the failure.
            for shard in {shards_by_id[id] for id in ids} or {reader}:
                shard_rows[shard].append(row)
        for id, shard in shards_by_id.items():
            shard_ids[shard].add(id)
        work = zip(self.actors, shard_rows, shard_ids, strict=True)
        results = self._gather_results(
            [actor.enroll.remote(rows, ids, keep_sources) for actor, rows, ids in work]
        )
        added, existing, failed, skipped = (
            list(chain(*parts)) for parts in zip(*results, strict=True)
        )
        # Each shard that reads a file reports its skipped records.
        return Enrolled(added, existing, failed, list(dict.fromkeys(skipped)))

    def search(self, latent: Template, top: int = 20) -> Ranking:
        """As `Gallery.search`, over every shard or not at all."""
        calls = [actor.search.remote(latent, top) for actor in self.actors]
        return Ranking.merge(self._gather_results(calls), top)

    def _list_print_ids(self, rows: list["_native.Row"], readers: list[int]) -> list[list[str]]:
        reader_rows: list[list[_native.Row]] = [[] for _ in self.actors]
        for row, reader in zip(rows, readers, strict=True):
            reader_rows[reader].append(row)
        work = zip(self.actors, reader_rows, strict=True)
        results = self._gather_results([actor.list_print_ids.remote(rows) for actor, rows in work])
        iterators = [iter(result) for result in results]
        return [next(iterators[reader]) for reader in readers]

    def _assign_shards(self, ids: list[str]) -> dict[str, int]:
        """An id that is already enrolled stays in its shard, however it got there."""
        shards_by_id = {id: _native.assign_shard(id, len(self.actors)) for id in ids}
        calls = [actor.find_enrolled_ids.remote(ids) for actor in self.actors]
        for shard, enrolled_ids in enumerate(self._gather_results(calls)):
            shards_by_id.update(dict.fromkeys(enrolled_ids, shard))
        return shards_by_id

    def _gather_results(self, calls: list[Any]) -> list[Any]:
        results = []
        for path, actor, call in zip(self.paths, self.actors, calls, strict=True):
            try:
                while not ray.wait([call], timeout=_POLL_SECONDS)[0]:
                    ray.get(actor.check_health.remote(), timeout=self.timeout)
                results.append(ray.get(call))
            except GetTimeoutError as error:
                cause = f"its actor did not run within {self.timeout:g} s; can Ray place it?"
                raise ShardError(f"the shard {path} failed: {cause}") from error
            except RayError as error:
                raise ShardError(f"the shard {path} failed: {error}") from error
        return results


def _make_path_absolute(reference: Reference) -> Reference:
    if isinstance(reference.image, str | PathLike):
        return replace(reference, image=Path(reference.image).absolute())
    return reference
