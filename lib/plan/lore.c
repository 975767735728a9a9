#include "plan/lore.h"

#include "outline/words.h"
#include "plan/resolve.h"
#include "repo/git.h"

#include <string.h>

gboolean tia_name_is_under(const char *name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		gsize length = strlen(*prefixes);
		if (strncmp(name, *prefixes, length) == 0 && (!name[length] || name[length] == '.'))
			return TRUE;
	}
	return FALSE;
}

static gboolean has_prefix(const char *word, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (g_str_has_prefix(word, *prefixes))
			return TRUE;
	return FALSE;
}

static gboolean has_suffix(const char *word, const char *const *suffixes)
{
	for (; *suffixes; suffixes++)
		if (g_str_has_suffix(word, *suffixes))
			return TRUE;
	return FALSE;
}

gboolean tia_lore_is_builtin(const char *name)
{
	return g_strv_contains(
		TIA_STRV("ArithmeticError", "AssertionError", "AttributeError", "BaseException",
			 "BaseExceptionGroup", "BlockingIOError", "BrokenPipeError", "BufferError",
			 "BytesWarning", "ChildProcessError", "ConnectionAbortedError",
			 "ConnectionError", "ConnectionRefusedError", "ConnectionResetError",
			 "DeprecationWarning", "EOFError", "Ellipsis", "EncodingWarning",
			 "EnvironmentError", "Exception", "ExceptionGroup", "False",
			 "FileExistsError", "FileNotFoundError", "FloatingPointError",
			 "FutureWarning", "GeneratorExit", "IOError", "ImportError",
			 "ImportWarning", "IndentationError", "IndexError", "InterruptedError",
			 "IsADirectoryError", "KeyError", "KeyboardInterrupt", "LookupError",
			 "MemoryError", "ModuleNotFoundError", "NameError", "None",
			 "NotADirectoryError", "NotImplemented", "NotImplementedError", "OSError",
			 "OverflowError", "PendingDeprecationWarning", "PermissionError",
			 "ProcessLookupError", "PythonFinalizationError", "RecursionError",
			 "ReferenceError", "ResourceWarning", "RuntimeError", "RuntimeWarning",
			 "StopAsyncIteration", "StopIteration", "SyntaxError", "SyntaxWarning",
			 "SystemError", "SystemExit", "TabError", "TimeoutError", "True",
			 "TypeError", "UnboundLocalError", "UnicodeDecodeError",
			 "UnicodeEncodeError", "UnicodeError", "UnicodeTranslateError",
			 "UnicodeWarning", "UserWarning", "ValueError", "Warning",
			 "ZeroDivisionError", "_IncompleteInputError", "__build_class__",
			 "__builtins__", "__debug__", "__doc__", "__file__", "__import__",
			 "__loader__", "__name__", "__package__", "__path__", "__spec__", "abs",
			 "aiter", "all", "anext", "any", "ascii", "bin", "bool", "breakpoint",
			 "bytearray", "bytes", "callable", "chr", "classmethod", "compile",
			 "complex", "copyright", "credits", "delattr", "dict", "dir", "divmod",
			 "enumerate", "eval", "exec", "exit", "filter", "float", "format",
			 "frozenset", "getattr", "globals", "hasattr", "hash", "help", "hex", "id",
			 "input", "int", "isinstance", "issubclass", "iter", "len", "license",
			 "list", "locals", "map", "max", "memoryview", "min", "next", "object",
			 "oct", "open", "ord", "pow", "print", "property", "quit", "range", "repr",
			 "reversed", "round", "set", "setattr", "slice", "sorted", "staticmethod",
			 "str", "sum", "super", "tuple", "type", "vars", "zip"),
		name);
}

/* These change their arguments, and nothing else. */
static gboolean is_generic(const char *name)
{
	return tia_name_is_under(name,
				 TIA_STRV("builtins", "collections", "functools", "operator"));
}

gboolean tia_lore_is_pure(const char *name, gboolean is_for_effect)
{
	static const char *const pure[] = {"abc",
					   "array",
					   "asgiref.sync",
					   "ast",
					   "attr",
					   "attrs",
					   "backoff",
					   "base64",
					   "beartype.beartype",
					   "binascii",
					   "bisect",
					   "builtins",
					   "calendar",
					   "click",
					   "codecs.lookup",
					   "collections",
					   "contextlib",
					   "copy",
					   "csv.reader",
					   "dataclasses",
					   "datetime",
					   "django.contrib.auth.decorators",
					   "django.db.transaction.atomic",
					   "django.utils.decorators",
					   "django.utils.functional",
					   "django.views.decorators",
					   "dotenv.dotenv_values",
					   "enum",
					   "errno",
					   "factory.lazy_attribute",
					   "factory.post_generation",
					   "fastapi",
					   "flask_login.login_required",
					   "fnmatch",
					   "fractions",
					   "freezegun.freeze_time",
					   "functools",
					   "gettext.gettext",
					   "glob",
					   "gzip",
					   "hashlib",
					   "heapq",
					   "hmac",
					   "html",
					   "hypothesis",
					   "importlib.import_module",
					   "importlib.metadata",
					   "importlib.resources",
					   "importlib.util",
					   "inspect",
					   "io.open",
					   "ipaddress",
					   "itertools",
					   "json",
					   "keyword",
					   "marshmallow",
					   "math",
					   "mock",
					   "numba",
					   "operator",
					   "os.cpu_count",
					   "os.fspath",
					   "os.listdir",
					   "os.path",
					   "os.uname",
					   "os.urandom",
					   "packaging",
					   "pathlib",
					   "platform",
					   "pydantic",
					   "pytest",
					   "pytest_asyncio",
					   "re",
					   "rest_framework.decorators",
					   "secrets",
					   "shlex",
					   "shutil.which",
					   "statistics",
					   "string",
					   "struct",
					   "sys.intern",
					   "sysconfig",
					   "tenacity",
					   "textwrap",
					   "threading.local",
					   "time.monotonic",
					   "time.perf_counter",
					   "time.time",
					   "toml",
					   "tomli",
					   "tomllib",
					   "typeguard.typechecked",
					   "typer",
					   "types",
					   "typing",
					   "typing_extensions",
					   "unicodedata",
					   "unittest",
					   "urllib.parse",
					   "uuid",
					   "warnings.catch_warnings",
					   "warnings.deprecated",
					   "weakref",
					   "yaml.load",
					   "yaml.safe_load",
					   "yaml.safe_load_all",
					   "zlib",
					   NULL};
	const char *last = tia_chain_last(name);
	if (g_strv_contains(TIA_STRV("builtins.exec", "builtins.input", "builtins.print",
				     "pytest.register_assert_rewrite"),
			    name) ||
	    ((g_str_has_prefix(last, "register") || g_str_equal(last, "load_profile")) &&
	     !g_str_has_prefix(name, "builtins.")))
		return FALSE;
	if (tia_name_is_under(name, pure))
		return !is_for_effect || !tia_word_is_mutator(last) || is_generic(name);
	if (is_for_effect)
		return tia_word_only_logs(last) || g_str_equal(name, "importlib.invalidate_caches");
	return tia_word_is_reader(last) || g_str_has_prefix(last, "read") || strstr(last, "cache");
}

gboolean tia_lore_changes_process(const char *name)
{
	return tia_word_is_mutator(tia_chain_last(name)) ||
	       has_suffix(name, TIA_STRV(".load_dotenv", ".read_env", ".seed")) ||
	       tia_name_is_under(name, TIA_STRV("csv.field_size_limit", "os.chdir", "os.umask",
						"signal.signal"));
}

gboolean tia_lore_is_package(const char *name)
{
	return !strchr(name, '.');
}

gboolean tia_lore_is_process_state(const char *name)
{
	return g_strv_contains(TIA_STRV("os.environ", "sys.meta_path", "sys.path"), name);
}

gboolean tia_lore_makes_library_object(const char *name)
{
	return !is_generic(name);
}

gboolean tia_lore_makes_values(const char *name)
{
	if (tia_name_is_under(name, TIA_STRV("numpy.random")))
		return g_str_has_suffix(name, ".default_rng");
	if (tia_name_is_under(name,
			      TIA_STRV("sqlalchemy.event", "sqlalchemy.ext", "sqlalchemy.orm")))
		return has_suffix(name, TIA_STRV("_engine", "sessionmaker"));
	return tia_name_is_under(name, TIA_STRV("boto3.client", "boto3.resource", "numpy", "pandas",
						"polars", "redis.from_url", "scipy", "sqlalchemy"));
}

gboolean tia_lore_names_a_test(const char *name)
{
	return has_prefix(name, TIA_STRV("test", "Test")) ||
	       has_suffix(name, TIA_STRV("Test", "TestCase", "Tests"));
}

gboolean tia_lore_only_reports(const char *name)
{
	return tia_name_is_under(name, TIA_STRV("builtins.exec", "builtins.print", "sys.audit",
						"sys.exit", "sys.stderr", "sys.stdout",
						"time.sleep", "traceback", "warnings.warn"));
}

gboolean tia_lore_returns_shared(const char *name)
{
	if (tia_name_is_under(name, TIA_STRV("freezegun", "mock.patch", "pytest.MonkeyPatch",
					     "unittest.mock.patch")))
		return TRUE;
	return g_str_has_prefix(tia_chain_last(name), "get") &&
	       !tia_name_is_under(
		       name, TIA_STRV("builtins", "gettext", "inspect", "os", "sys", "typing"));
}

gboolean tia_lore_makes_immutable(const char *name)
{
	return tia_name_is_under(name,
				 TIA_STRV("builtins.frozenset", "builtins.object", "builtins.tuple",
					  "collections.namedtuple", "datetime", "enum.auto",
					  "os.path", "pathlib", "pytest.mark", "pytest.param", "re",
					  "struct", "typing", "typing_extensions"));
}

gboolean tia_lore_changes_when_read(const char *name)
{
	return tia_name_is_under(name, TIA_STRV("builtins.filter", "builtins.iter", "builtins.map",
						"builtins.open", "builtins.zip",
						"collections.defaultdict", "itertools"));
}

gboolean tia_lore_makes_task_local(const char *name)
{
	return tia_name_is_under(name, TIA_STRV("contextvars.ContextVar", "werkzeug.local"));
}

gboolean tia_lore_makes_context_local(const char *name)
{
	return tia_lore_makes_task_local(name) ||
	       tia_name_is_under(name, TIA_STRV("threading.local"));
}

gboolean tia_lore_makes_type_variable(const char *name)
{
	return tia_name_is_under(name, TIA_STRV("typing.TypeVar", "typing_extensions.TypeVar"));
}

gboolean tia_lore_serves_pytest(const char *package)
{
	return g_strv_contains(TIA_STRV("coverage", "exceptiongroup", "execnet", "iniconfig",
					"packaging", "pluggy", "pygments", "pytest_cov", "tomli",
					"xdist"),
			       package);
}

gboolean tia_lore_base_registers(const char *name)
{
	return tia_name_is_under(name,
				 TIA_STRV("celery", "django.apps", "django.contrib.auth.models",
					  "django.db", "luigi", "mongoengine", "peewee", "pony",
					  "sqlalchemy", "sqlmodel", "tortoise", "yaml"));
}

gboolean tia_lore_base_reads_metadata(const char *name)
{
	return tia_name_is_under(name, TIA_STRV("cmd", "flask_restx", "graphene", "msgspec",
						"ninja", "pydantic", "pydantic_settings",
						"rest_framework", "sqlmodel"));
}

gboolean tia_lore_leaves_members_alone(const char *name)
{
	if (g_str_has_prefix(name, "builtins."))
		return has_suffix(name, TIA_STRV(".object", "Error", "Exception", "Warning"));
	return tia_name_is_under(name, TIA_STRV("functools.total_ordering", "pytest.mark",
						"typing.Generic", "typing.final"));
}

gboolean tia_lore_leaves_methods_alone(const char *name)
{
	return tia_name_is_under(name,
				 TIA_STRV("abc.ABC", "abc.ABCMeta", "attr", "attrs",
					  "dataclasses.dataclass", "enum", "typing.NamedTuple"));
}

gboolean tia_lore_is_protocol(const char *member)
{
	static const char *const protocols[] = {
		"args", "buffer", "close", "closed", "encoding", "errors", "fileno", "filter",
		"flush", "get", "handle", "isatty", "items", "keys", "level", "mode", "name",
		"pytestmark", "read", "read1", "readable", "readinto", "readline", "readlines",
		"seek", "seekable", "send", "tell", "throw", "truncate", "values", "writable",
		"write", "writelines",
		/* Importers, pickles and locks. */
		"acquire", "create_module", "exec_module", "find_spec", "release", "_asdict",
		"_fields", NULL};
	return (g_str_has_prefix(member, "__") && g_str_has_suffix(member, "__")) ||
	       g_strv_contains(protocols, member) ||
	       has_prefix(member, TIA_STRV("pytest_", "setUp", "setup", "tearDown", "teardown"));
}

gboolean tia_lore_ignores_metadata(const char *name)
{
	return g_str_equal(tia_chain_last(name), "cached_property") ||
	       (!strstr(name, "singledispatch") &&
		tia_name_is_under(name,
				  TIA_STRV("abc", "builtins", "contextlib", "enum", "functools",
					   "pytest", "typing", "typing_extensions", "unittest")));
}

gboolean tia_lore_reads_metadata(const char *word)
{
	return g_strv_contains(TIA_STRV("__annotate__", "__annotations__", "__doc__",
					"get_annotations", "get_overloads", "get_type_hints",
					"getdoc", "getfullargspec", "render_doc", "signature",
					"singledispatch", "singledispatchmethod", "testmod"),
			       word);
}

gboolean tia_lore_lists_members(const char *word)
{
	return g_strv_contains(TIA_STRV("asdict", "classify_class_attrs", "create_autospec",
					"getmembers", "getmembers_static", "render_doc", "testmod",
					"MagicMock", "Mock", "NonCallableMock", "AsyncMock"),
			       word);
}

gboolean tia_lore_governs_tests(const char *global)
{
	return has_prefix(global, TIA_STRV("pytest", "__test__", "load_tests")) ||
	       g_strv_contains(TIA_STRV("*", "setup", "setUpModule", "setup_function",
					"setup_module", "teardown", "tearDownModule",
					"teardown_function", "teardown_module"),
			       global);
}

gboolean tia_lore_governs_session(const char *global)
{
	return has_prefix(global, TIA_STRV("*", "collect_ignore", "pytest_")) &&
	       !g_str_equal(global, "pytest_asyncio");
}

gboolean tia_lore_is_compiled_source(const char *path)
{
	return has_suffix(path, TIA_STRV(".c", ".cc", ".cpp", ".cu", ".cxx", ".f", ".f90", ".h",
					 ".hpp", ".pxd", ".pxi", ".pyx", ".rs"));
}

gboolean tia_lore_is_extension(const char *path)
{
	return has_suffix(path, TIA_STRV(".so", ".dylib", ".pyd"));
}
