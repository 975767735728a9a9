#include "plan/libraries.h"

#include "outline/words.h"
#include "plan/lore.h"
#include "plan/resolve.h"
#include "repo/git.h"

static gboolean only_computes(const char *name)
{
	return tia_name_is_under(
		name,
		TIA_STRV("abc", "array", "asgiref.sync", "ast", "asyncio.iscoroutine",
			 "asyncio.iscoroutinefunction", "attr", "attrs", "backoff", "base64",
			 "beartype.beartype", "binascii", "calendar", "click", "cmath",
			 "codecs.decode", "codecs.encode", "codecs.getdecoder", "codecs.getencoder",
			 "codecs.lookup", "colorsys", "contextlib", "copy", "csv.DictReader",
			 "csv.reader", "dataclasses", "datetime", "decimal.Decimal", "difflib",
			 "django.apps.apps.get_model", "django.conf.settings",
			 "django.contrib.auth.decorators", "django.contrib.auth.get_user_model",
			 "django.db.transaction.atomic", "django.test.modify_settings",
			 "django.test.override_settings", "django.test.tag",
			 "django.test.utils.modify_settings", "django.test.utils.override_settings",
			 "django.utils.decorators", "django.utils.functional",
			 "django.utils.timezone.now", "django.utils.translation.gettext",
			 "django.utils.translation.gettext_lazy",
			 "django.utils.translation.gettext_noop",
			 "django.utils.translation.ngettext_lazy",
			 "django.utils.translation.pgettext_lazy", "django.views.decorators",
			 "dotenv.dotenv_values", "enum", "errno", "factory.lazy_attribute",
			 "factory.post_generation", "fastapi", "flask_login.login_required",
			 "fnmatch", "fractions", "freezegun.freeze_time", "gettext.gettext", "glob",
			 "gzip", "hashlib", "hmac", "html", "http", "hypothesis",
			 "importlib.machinery", "importlib.metadata", "importlib.resources",
			 "importlib.util", "inspect", "io.open", "ipaddress", "itertools", "json",
			 "keyword", "locale.getencoding", "locale.getpreferredencoding",
			 "logging.getLevelName", "logging.getLogger", "marshmallow", "math", "mock",
			 "moto.mock_aws", "numba", "mypy_extensions", "numbers", "os.cpu_count",
			 "os.environ.copy", "os.environ.get", "os.environ.items", "os.environ.keys",
			 "os.environ.values", "os.fsdecode", "os.fsencode", "os.fspath",
			 "os.getcwd", "os.getenv", "os.geteuid", "os.getpid", "os.getuid",
			 "os.listdir", "os.name", "os.path", "os.pathsep", "os.scandir", "os.sep",
			 "os.stat", "os.uname", "os.urandom", "os.walk", "packaging", "pathlib",
			 "pkgutil.get_data", "pkgutil.iter_modules", "platform", "pprint.pformat",
			 "pydantic", "pytest_asyncio", "re", "requests_mock.Mocker",
			 "responses.activate", "respx.mock", "rest_framework.decorators", "secrets",
			 "shlex", "shutil.which", "socket.gethostname", "statistics", "string",
			 "struct", "structlog.get_logger", "sys._getframe", "sys.exc_info",
			 "sys.getdefaultencoding", "sys.getfilesystemencoding",
			 "sys.getrecursionlimit", "sys.getsizeof", "sys.intern", "sys.modules.get",
			 "sys.platform", "sys.stderr.isatty", "sys.stdin.isatty",
			 "sys.stdout.isatty", "sys.version", "sysconfig", "tempfile.gettempdir",
			 "tenacity", "textwrap", "threading.local", "time.gmtime", "time.localtime",
			 "time.monotonic", "time.perf_counter", "time.strftime", "time.time",
			 "time_machine.travel", "toml", "tomli", "tomllib", "typeguard.typechecked",
			 "typer", "types", "typing", "typing_extensions", "unicodedata", "unittest",
			 "urllib.parse", "uuid", "warnings.catch_warnings", "warnings.deprecated",
			 "weakref", "yaml.load", "yaml.safe_load", "yaml.safe_load_all", "zlib",
			 "zoneinfo.ZoneInfo"));
}

/* Those that are called for their effect, which is on their arguments or on no other test. */
static gboolean has_no_setting(const char *name)
{
	return tia_name_is_under(
		name, TIA_STRV("abc.update_abstractmethods", "bisect", "builtins", "click.echo",
			       "click.secho", "collections", "dataclasses.dataclass", "functools",
			       "heapq", "importlib.import_module", "importlib.invalidate_caches",
			       "json.dump", "logging.critical", "logging.debug", "logging.error",
			       "logging.exception", "logging.info", "logging.warning", "operator",
			       "pytest", "re.compile"));
}

/* Within the libraries that are known, a word can still cast doubt on a call. */
static gboolean is_doubtful(const char *name)
{
	const char *last = tia_chain_last(name);
	if (g_str_has_prefix(name, "builtins."))
		return g_strv_contains(
			TIA_STRV("builtins.exec", "builtins.input", "builtins.print"), name);
	return g_str_has_prefix(last, "register") || g_str_equal(last, "load_profile");
}

gboolean tia_library_is_pure(const char *name, gboolean is_for_effect)
{
	if (is_doubtful(name))
		return FALSE;
	if (has_no_setting(name))
		return TRUE;
	const char *last = tia_chain_last(name);
	return only_computes(name) && !tia_word_fills_container(last) &&
	       (!is_for_effect || g_str_equal(last, "__init__"));
}

gboolean tia_library_makes_values(const char *name)
{
	if (tia_name_is_under(name, TIA_STRV("numpy.random", "sqlalchemy.event", "sqlalchemy.ext",
					     "sqlalchemy.orm")))
		return g_strv_contains(
			TIA_STRV("numpy.random.Generator", "numpy.random.RandomState",
				 "numpy.random.default_rng",
				 "sqlalchemy.ext.asyncio.async_sessionmaker",
				 "sqlalchemy.ext.asyncio.create_async_engine",
				 "sqlalchemy.orm.Session", "sqlalchemy.orm.sessionmaker"),
			name);
	return !is_doubtful(name) && !tia_word_is_mutator(tia_chain_last(name)) &&
	       tia_name_is_under(
		       name,
		       TIA_STRV(
			       "argparse", "asyncio.Condition", "asyncio.Event", "asyncio.Lock",
			       "asyncio.Queue", "asyncio.Semaphore", "blinker.Namespace",
			       "blinker.Signal", "boto3.Session", "boto3.client", "boto3.resource",
			       "cachetools", "celery.Celery", "celery.schedules",
			       "concurrent.futures.ProcessPoolExecutor",
			       "concurrent.futures.ThreadPoolExecutor", "configparser",
			       "contextvars.ContextVar", "decimal.Context", "decouple.config",
			       "django.core.exceptions", "django.core.validators",
			       "django.db.migrations", "django.db.models", "django.dispatch.Signal",
			       "django.forms", "django.http", "django.template.Library",
			       "django.urls.include", "django.urls.path", "django.urls.re_path",
			       "django.urls.reverse_lazy", "environ.Env", "factory.Faker",
			       "factory.LazyAttribute", "factory.LazyFunction", "factory.Sequence",
			       "factory.SubFactory", "flask.Blueprint", "flask.Flask",
			       "flask_login.LoginManager", "flask_migrate.Migrate",
			       "flask_sqlalchemy.SQLAlchemy", "httpx.AsyncClient", "httpx.Client",
			       "httpx.Timeout", "io.BytesIO", "io.StringIO", "io.TextIOWrapper",
			       "jinja2", "logging.Filter", "logging.Formatter",
			       "logging.LoggerAdapter", "logging.NullHandler",
			       "logging.StreamHandler", "markupsafe", "numpy", "pandas", "polars",
			       "pydantic_settings", "queue", "random.Random", "random.SystemRandom",
			       "redis.Redis", "redis.from_url", "requests.Session",
			       "rest_framework.fields", "rest_framework.routers",
			       "rest_framework.serializers", "rich.console.Console", "scipy",
			       "sqlalchemy", "sqlmodel.Field", "sqlmodel.Relationship",
			       "sqlmodel.create_engine", "starlette", "threading.BoundedSemaphore",
			       "threading.Condition", "threading.Event", "threading.Lock",
			       "threading.RLock", "threading.Semaphore", "threading.Thread",
			       "werkzeug.datastructures", "werkzeug.local", "werkzeug.routing",
			       "wtforms"));
}

gboolean tia_library_makes_logger(const char *name)
{
	return g_strv_contains(TIA_STRV("logging.getLogger", "structlog.get_logger"), name);
}

gboolean tia_library_is_cache(const char *name)
{
	return tia_word_hints_at_a_cache(name) ||
	       tia_name_is_under(name, TIA_STRV("django.template.Library.tag", "numba"));
}

gboolean tia_library_passes_calls_on(const char *name)
{
	return !tia_library_is_cache(name) &&
	       (only_computes(name) || has_no_setting(name) || tia_library_makes_values(name) ||
		tia_name_is_under(name, TIA_STRV("asyncio", "atexit.register", "celery.shared_task",
						 "django.contrib.admin", "django.dispatch.receiver",
						 "django.template.defaultfilters.stringfilter",
						 "drf_spectacular.utils", "flask_login", "pluggy",
						 "signal.signal", "sqlalchemy.event",
						 "sqlalchemy.ext.hybrid",
						 "sqlalchemy.orm.validates", "threading")));
}
