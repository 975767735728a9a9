"""What is known of the state of libraries, by exact qualified names."""

from __future__ import annotations

import gc
import re
from _thread import _local
from collections.abc import Callable
from typing import Any

# Of any module or class: these tell where it stands, or hold what Python can work out again.
BOOKKEEPING = frozenset(
    (
        "__annotations_cache__",
        "__builtins__",
        "__cached__",
        "__conditional_annotations__",
        "__dict__",
        "__file__",
        "__firstlineno__",
        "__loader__",
        "__slotnames__",
        "__spec__",
        "__static_attributes__",
        "__warningregistry__",
        "__weakref__",
    )
)

# By module or class: caches and counters, which harmless edits change and no outcome rests on.
# A class's entry also covers the attributes of its instances, and of those of its subclasses.
IGNORED: dict[str, tuple[str, ...]] = {
    "_frozen_importlib": ("_blocking_on", "_module_locks"),
    "_strptime": ("_regex_cache", "_TimeRE_cache"),
    "ctypes": ("_c_functype_cache", "_pointer_type_cache"),
    "encodings": ("_cache",),
    "enum.Flag": ("_value2member_map_", "_inverted_"),
    "gettext": ("_translations",),
    "inspect": ("_filesbymodname", "modulesbyfile"),
    "linecache": ("_interactive_cache", "cache"),
    "logging": ("_at_fork_reinit_lock_weakset", "_handlerList", "_handlers", "_startTime"),
    "platform": ("_platform_cache", "_sys_version_cache", "_uname_cache"),
    "re": ("_cache", "_cache2"),
    "sys": ("argv", "last_exc", "last_traceback", "last_type", "last_value", "orig_argv", "path"),
    "sysconfig": ("_CONFIG_VARS", "_CONFIG_VARS_INITIALIZED", "_SCHEMES", "_USER_BASE"),
    "tempfile": ("_name_sequence",),
    "threading": ("_active", "_counter", "_dangling", "_main_thread", "_shutdown_locks"),
    "typing": ("_overload_registry",),
    "unittest.mock._Sentinel": ("_sentinels",),
    "weakref.finalize": ("_dirty", "_index_iter", "_registered_with_atexit", "_registry"),
    "wsgiref.handlers.BaseHandler": ("os_environ",),
    "zipimport": ("_zip_directory_cache",),
    # A weak proxy, which cannot be read, of the application that holds it.
    "flask.json.provider.JSONProvider": ("_app",),
    # An application holds these of each router that it includes.
    "fastapi.routing._DefaultLifespan": ("_router",),
    "starlette.routing._DefaultLifespan": ("_router",),
    # These hold addresses, which stand for objects that are there too.
    "sqlalchemy.sql.annotation.Annotated": ("_hash",),
    "sqlalchemy.sql.elements.BinaryExpression": ("_orig",),
    "sqlalchemy.sql.elements.BindParameter": ("_anon_map_key",),
    "sqlalchemy.orm.clsregistry": ("_registries",),
    # SQLAlchemy's indexes of listeners. Each listener is also where it listens.
    "sqlalchemy.event.attr._ClsLevelDispatch": ("_clslevel",),
    "sqlalchemy.event.base._Dispatch": ("_empty_listener_reg",),
    "sqlalchemy.event.registry": ("_collection_to_key", "_key_to_collection"),
    # This one only leads to warnings, which git_tia/frameworks/sqlalchemy_models.py compares.
    "sqlalchemy.orm.relationships.JoinCondition": ("_track_overlapping_sync_targets",),
    "sqlalchemy.orm.relationships._JoinCondition": ("_track_overlapping_sync_targets",),
    # These only put fields in order, and the lists of fields show that.
    "django.db.models.fields.Field": ("auto_creation_counter", "creation_counter"),
    "django.db.models.manager.BaseManager": ("creation_counter",),
    "rest_framework.fields.Field": ("_creation_counter",),
    "sqlalchemy.orm.interfaces.MapperProperty": ("_creation_order",),
    "sqlalchemy.sql.schema.SchemaItem": ("_creation_order",),
    "sqlalchemy.util.langhelpers": ("_creation_order",),
}

# A member of a class that is not used again once the other is True. pydantic keeps a copy of the
# variables around a model, to resolve its annotations.
SPENT = {"__pydantic_parent_namespace__": "__pydantic_complete__"}

# The classes of pytest whose instances the project's code makes and keeps.
PYTESTS_VALUES = (
    "_pytest.fixtures.FixtureFunction",
    "_pytest.mark.structures.",
    "_pytest.outcomes.",
    "_pytest.python_api.",
    "_pytest.raises.",
)


def _logger(logger: Any) -> object:
    return logger.level, logger.propagate, logger.disabled, logger.handlers, logger.filters


def _loggers(manager: Any) -> object:
    """To ask for a logger makes one, which changes nothing until it is configured."""
    configured = {
        name: logger
        for name, logger in sorted(manager.loggerDict.items())
        if "level" in vars(logger) and _logger(logger) != (0, True, False, [], [])
    }
    return manager.disable, manager.loggerClass, manager.logRecordFactory, configured


def _lifespan(lifespan: Any) -> object:
    router = lifespan._router
    return type(router), vars(router).get("on_startup"), vars(router).get("on_shutdown")


def _text_file(file: Any) -> object:
    """The name of a stream is a number, or tells how pytest captures it."""
    name = getattr(file, "name", None)
    return getattr(file, "encoding", None), name if type(name) is str and name[:1] != "<" else None


_WORK = "_args", "_daemonic", "_kwargs", "_target"  # of a thread

# By class: all that matters of an instance.
STAND_INS: dict[str, Callable[[Any], object]] = {
    "_abc._abc_data": lambda _: None,
    "_io.TextIOWrapper": _text_file,
    "_thread.RLock": lambda _: None,
    "_thread._local": lambda local: _local.__getattribute__(local, "__dict__"),
    "_thread.lock": lambda lock: lock.locked(),
    "_contextvars.ContextVar": lambda variable: (
        variable.name,
        variable.get(None),
        gc.get_referents(variable),
    ),
    "_struct.Struct": lambda packing: packing.format,
    "builtins.frame": lambda _: None,
    "decimal.Context": lambda context: (
        (context.prec, context.rounding, context.Emin, context.Emax, context.capitals),
        (context.clamp, repr(context.traps)),
    ),
    "fastapi.routing._DefaultLifespan": _lifespan,
    "itertools.count": repr,
    "logging.Logger": lambda logger: (logger.name, _logger(logger)),
    "logging.Manager": _loggers,
    "pathlib.PurePath": str,
    "pathlib._local.PurePath": str,
    "re.Pattern": lambda pattern: (pattern.pattern, pattern.flags),
    "sqlalchemy.event.attr._ClsLevelDispatch": lambda event: [
        each for each in event._clslevel.items() if each[1]
    ],
    "sqlalchemy.cyextension.collections.OrderedSet": list,
    "sqlalchemy.cyextension.immutabledict.immutabledict": lambda items: tuple(dict.items(items)),
    "sqlalchemy.sql.elements._anonymous_label": lambda name: re.sub(r"%\(\d+", "", name),
    "sqlalchemy.util._collections_cy.OrderedSet": list,
    "sqlalchemy.util._immutabledict_cy.immutabledict": lambda items: tuple(dict.items(items)),
    "starlette.routing._DefaultLifespan": _lifespan,
    "threading.Thread": lambda thread: {
        name: value for name, value in vars(thread).items() if name[0] != "_" or name in _WORK
    },
    "zoneinfo.ZoneInfo": lambda zone: zone.key,
}
