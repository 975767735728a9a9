#include "select/libraries.h"

#include "base/strings.h"
#include "select/names.h"

#include <string.h>

#define BUILTINS "builtins."

/* An entry that ends in ".*" stands for each attribute of one object. */
static gboolean is_listed(const char *name, const char *const *entries)
{
	const char *dot = strrchr(name, '.');
	gsize owner = dot ? (gsize)(dot + 1 - name) : 0;
	for (; *entries; entries++)
		if (strncmp(*entries, name, owner) == 0 &&
		    (g_str_equal(*entries + owner, name + owner) ||
		     g_str_equal(*entries + owner, "*")))
			return TRUE;
	return FALSE;
}

/* One of Python's own names, or an attribute of it. Any name that is not bound resolves alike. */
static gboolean is_under_builtin(const char *name)
{
	if (!g_str_has_prefix(name, BUILTINS))
		return FALSE;
	name += strlen(BUILTINS);
	g_autofree char *first = g_strndup(name, strcspn(name, "."));
	return tia_name_is_builtin(first);
}

gboolean tia_library_is_pure(const char *name)
{
	if (!g_str_has_prefix(name, BUILTINS))
		return is_listed(
			name,
			TIA_STRV("abc.abstractmethod", "collections.Counter",
				 "collections.OrderedDict", "collections.defaultdict",
				 "collections.deque", "collections.namedtuple",
				 "contextlib.asynccontextmanager", "contextlib.contextmanager",
				 "contextlib.nullcontext", "dataclasses.dataclass",
				 "dataclasses.field", "datetime.date", "datetime.datetime",
				 "datetime.time", "datetime.timedelta", "decimal.Decimal",
				 "enum.auto", "fractions.Fraction", "functools.partial",
				 "itertools.product", "json.dumps", "json.loads",
				 "logging.getLogger", "os.environ.get", "os.getenv",
				 "os.path.abspath", "os.path.dirname", "os.path.exists",
				 "os.path.join", "os.path.realpath", "pathlib.Path",
				 "platform.python_implementation", "platform.system",
				 "pytest.approx", "pytest.fixture", "pytest.mark.*", "pytest.param",
				 "pytest.raises", "re.compile", "shutil.which",
				 "sys.platform.startswith", "textwrap.dedent", "typing.TypeVar",
				 "unittest.expectedFailure", "unittest.mock.patch",
				 "unittest.mock.patch.dict", "unittest.mock.patch.object",
				 "unittest.skip", "unittest.skipIf", "unittest.skipUnless",
				 "uuid.UUID"));
	name += strlen(BUILTINS);
	return tia_name_is_builtin(name) && !tia_builtin_acts(name);
}

gboolean tia_library_only_skips(const char *name)
{
	return is_listed(name, TIA_STRV("pytest.importorskip", "pytest.skip"));
}

gboolean tia_library_passes_calls_on(const char *name)
{
	return is_under_builtin(name) ||
	       is_listed(name,
			 TIA_STRV("abc.ABC", "abc.ABC.*", "abc.abstractmethod",
				  "asgiref.sync.async_to_sync", "asgiref.sync.sync_to_async",
				  "asyncio.iscoroutinefunction", "asyncio.to_thread",
				  "attr.Factory", "attr.ib", "attrs.Factory", "attrs.field",
				  "celery.Celery.task", "celery.shared_task", "click.Option",
				  "click.argument", "click.command", "click.group",
				  "click.group.command", "click.group.group",
				  "click.make_pass_decorator", "click.option", "click.pass_context",
				  "click.pass_obj", "contextlib.asynccontextmanager",
				  "contextlib.contextmanager", "dataclasses.field",
				  "django.contrib.admin.action", "django.contrib.admin.display",
				  "django.contrib.auth.decorators.login_required",
				  "django.contrib.auth.decorators.permission_required",
				  "django.contrib.auth.decorators.user_passes_test",
				  "django.db.migrations.RunPython", "django.db.transaction.atomic",
				  "django.dispatch.receiver", "django.template.Library.filter",
				  "django.template.Library.inclusion_tag",
				  "django.template.Library.simple_block_tag",
				  "django.template.Library.simple_tag",
				  "django.template.defaultfilters.stringfilter",
				  "django.test.modify_settings", "django.test.override_settings",
				  "django.test.tag", "django.test.utils.override_settings",
				  "django.urls.path", "django.urls.re_path",
				  "django.utils.decorators.classonlymethod",
				  "django.views.decorators.cache.never_cache",
				  "django.views.decorators.csrf.csrf_exempt",
				  "django.views.decorators.debug.sensitive_post_parameters",
				  "django.views.decorators.http.require_GET",
				  "django.views.decorators.http.require_POST",
				  "django.views.decorators.http.require_http_methods",
				  "django.views.decorators.vary.vary_on_headers",
				  "fastapi.APIRouter.delete", "fastapi.APIRouter.get",
				  "fastapi.APIRouter.patch", "fastapi.APIRouter.post",
				  "fastapi.APIRouter.put", "fastapi.Depends",
				  "fastapi.FastAPI.delete", "fastapi.FastAPI.get",
				  "fastapi.FastAPI.patch", "fastapi.FastAPI.post",
				  "fastapi.FastAPI.put", "flask.Blueprint.after_request",
				  "flask.Blueprint.before_request", "flask.Blueprint.errorhandler",
				  "flask.Blueprint.get", "flask.Blueprint.post",
				  "flask.Blueprint.route", "flask.Flask.after_request",
				  "flask.Flask.before_request", "flask.Flask.errorhandler",
				  "flask.Flask.get", "flask.Flask.post", "flask.Flask.route",
				  "functools.partial", "functools.reduce",
				  "functools.singledispatch", "functools.singledispatch.register",
				  "functools.update_wrapper", "functools.wraps", "hypothesis.given",
				  "hypothesis.settings", "inspect.getmembers",
				  "inspect.iscoroutinefunction", "inspect.signature",
				  "itertools.chain", "os.path.join", "pydantic.Field",
				  "pydantic.field_validator", "pydantic.model_validator",
				  "pytest.fixture", "pytest.hookimpl", "pytest.mark.*",
				  "pytest.param", "pytest.raises", "pytest_asyncio.fixture",
				  "re.compile.sub", "re.sub", "rest_framework.decorators.action",
				  "rest_framework.decorators.api_view",
				  "rest_framework.decorators.permission_classes",
				  "sqlalchemy.event.listens_for", "sqlalchemy.orm.validates",
				  "starlette.routing.Route", "tenacity.retry", "threading.Thread",
				  "time_machine.travel", "typing.Generic", "typing.Generic.*",
				  "typing.cast", "typing.final", "typing.overload",
				  "typing.override", "typing_extensions.override",
				  "unittest.expectedFailure", "unittest.mock.patch",
				  "unittest.mock.patch.dict", "unittest.mock.patch.object",
				  "unittest.skip", "unittest.skipIf", "unittest.skipUnless",
				  "werkzeug.local.LocalProxy"));
}

gboolean tia_library_makes_plain_value(const char *name)
{
	return (is_under_builtin(name) && !tia_builtin_finds(name + strlen(BUILTINS))) ||
	       is_listed(name,
			 TIA_STRV("collections.Counter", "collections.OrderedDict",
				  "collections.defaultdict", "collections.deque",
				  "collections.namedtuple", "datetime.date", "datetime.datetime",
				  "datetime.timedelta", "os.path.abspath", "os.path.dirname",
				  "os.path.join", "pathlib.Path", "re.compile", "struct.Struct",
				  "typing.TypeVar"));
}

gboolean tia_library_makes_conduit(const char *name)
{
	return is_listed(name, TIA_STRV("contextvars.ContextVar", "logging.getLogger",
					"structlog.get_logger", "werkzeug.local.Local",
					"werkzeug.local.LocalProxy", "werkzeug.local.LocalStack"));
}

gboolean tia_library_only_speeds_up(const char *package)
{
	return is_listed(package, TIA_STRV("sqlalchemy"));
}

gboolean tia_library_serves_pytest(const char *package)
{
	return is_listed(package,
			 TIA_STRV("coverage", "exceptiongroup", "execnet", "iniconfig", "packaging",
				  "pluggy", "pygments", "pytest_cov", "tomli", "xdist"));
}
