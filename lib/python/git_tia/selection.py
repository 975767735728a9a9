"""The pytest plugin that leaves out the files and tests that git tia has vouched for."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from git_tia.log import Log
from git_tia.session import Session

_TOKEN_DIGITS = 12


class Selection:
    """It is told what to skip, never what to run, so a test that is new to the map always runs."""

    def __init__(self, job: dict[str, Any], session: Session, log: Log) -> None:
        self._job, self._session, self._log = job, session, log
        self._pruned: set[str] = set(job["prune"])
        self._skipped: set[str] = set(job["skip"])
        self.collects_all = False  # the files that it was told to prune too
        self.skipped_nodes: dict[str, str] = {}  # by the map's id, pytest's

    def skips_any(self) -> bool:
        return bool(self._pruned or self._skipped)

    def skip_none(self) -> None:
        self._pruned.clear()
        self._skipped.clear()

    def token_of(self, text: str) -> str:
        """The last digits of what stands for private text in a note; see lib/git/key.c."""
        import hmac  # Few runs need it, and it loads OpenSSL.

        keyed = hmac.digest(self._job["secret"].encode(), text.encode(errors="replace"), "sha256")
        return keyed.hex()[:_TOKEN_DIGITS]

    def _known_as(self, item: pytest.Item) -> str:
        test_id, hidden = self._session.ids.get(item, ""), self._job["hidden"]
        return str(hidden.get(self.token_of(test_id), test_id)) if hidden else test_id

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        """xdist would deal the tests to other workers than before."""
        if self._job["serial"] and hasattr(config.option, "numprocesses"):
            config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
        yield

    def _compiles(self, path: str) -> bool:
        try:
            with open(os.path.join(self._job["root"], path), "rb") as file:
                compile(file.read(), path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError, OSError, RecursionError, MemoryError):
            return False
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        for path in self._job["compile"]:
            if not self._compiles(path):
                self._log.write("uncompilable", path)
                self.skip_none()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        # Under pytest 7, leaving out an __init__.py would leave out its package.
        if not self._pruned or self.collects_all or collection_path.name == "__init__.py":
            return None
        return self._session.path_of(collection_path) in self._pruned or None

    def _is_in_another_shard(self, item: pytest.Item) -> bool:
        shard = self._job.get("shard")
        if not shard:
            return False
        test_id = self._session.ids.get(item, item.nodeid)
        by_name = zlib.crc32(test_id.encode(errors="replace")) % shard["count"]
        return bool(shard["owners"].get(test_id, by_name) != shard["index"])

    def _is_skipped(self, item: pytest.Item) -> bool:
        return (
            self._known_as(item) in self._skipped
            or self._session.path_of(item.path) in self._pruned
            or self._is_in_another_shard(item)
        )

    def _put_in_order(self, items: list[pytest.Item]) -> None:
        ranks = {test_id: rank for rank, test_id in enumerate(self._job["order"])}
        if ranks:
            items.sort(key=lambda item: ranks.get(self._known_as(item), -1))
        if self._job["reverse"]:
            items.reverse()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Iterator[None]:
        yield
        ids, wanted = self._session.ids, set(items)
        for item, test_id in ids.items():
            if item not in wanted:
                self._log.write("test", test_id, "deselected", 0, self._session.own_code(item))
        skipped = [item for item in items if self._is_skipped(item)]
        if "traces" in self._job:
            self.skipped_nodes = {self._known_as(item): item.nodeid for item in skipped}
        if skipped:
            items[:] = [item for item in items if not self._is_skipped(item)]
            config.hook.pytest_deselected(items=skipped)
        self._put_in_order(items)
        self._log.write("skipped", [ids[item] for item in skipped if item in ids])
        self._log.write("due", [ids[item] for item in items if item in ids])
        self._log.flush()

    @pytest.hookimpl(hookwrapper=True, specname="pytest_collection")
    def pytest_collection_to_its_end(self, session: pytest.Session) -> Iterator[None]:
        outcome: Any = yield
        # The controller of xdist collects nothing itself.
        if not outcome.excinfo and not session.config.pluginmanager.has_plugin("dsession"):
            self._log.write("collected")
