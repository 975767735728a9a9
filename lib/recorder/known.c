#include "recorder/known.h"

#include "recorder/text.h"

/* The rows of one module stand together. "*" is each of its functions. */
typedef struct TiaKnownFunction {
	const char *module;
	const char *names; /* separated by spaces */
	unsigned marks;
} Function;

#define PATH_TESTS "exists is_dir is_file is_symlink mkdir resolve samefile walk"

/*
 * The standard library's housekeeping is to import, to quote source lines in reports, to ask about
 * the machine, and to remove a tree. wsgiref, which Django imports, copies all variables for CGI.
 * doctest makes a debugger for each run, which imports readline only to set it up for a prompt.
 */
static const Function standard_functions[] = {
	{"_collections_abc.py", "__iter__", TIA_MARK_COPIES},
	{"_py_warnings.py", "_formatwarnmsg_impl", TIA_MARK_HOUSEKEEPING},
	{"ctypes/util.py", "find_library", TIA_MARK_HOUSEKEEPING},
	{"genericpath.py", "exists isdir isfile islink lexists samefile", TIA_MARK_KIND_ONLY},
	{"importlib/_bootstrap.py", "_call_with_frames_removed", TIA_MARK_LOADS},
	{"importlib/_bootstrap.py", "_find_and_load_unlocked", TIA_MARK_PARENT_IMPORT},
	{"importlib/_bootstrap_external.py",
	 "_fill_cache _path_stat _write_atomic get_code set_data", TIA_MARK_HOUSEKEEPING},
	{"importlib/metadata/__init__.py", "children mtime", TIA_MARK_HOUSEKEEPING},
	{"inspect.py", "getframeinfo", TIA_MARK_HOUSEKEEPING},
	{"linecache.py", "checkcache", TIA_MARK_HOUSEKEEPING},
	{"multiprocessing/forkserver.py", "ensure_running", TIA_MARK_STARTS_SERVER},
	{"multiprocessing/forkserver.py", "connect_to_new_process", TIA_MARK_ASKS_SERVER},
	{"multiprocessing/resource_tracker.py", "*", TIA_MARK_HOUSEKEEPING},
	{"os.py", "_fwalk _walk fwalk makedirs walk", TIA_MARK_KIND_ONLY},
	{"os.py", "copy", TIA_MARK_COPIES},
	{"pathlib.py", PATH_TESTS, TIA_MARK_KIND_ONLY},
	{"pathlib/__init__.py", PATH_TESTS, TIA_MARK_KIND_ONLY},
	{"pathlib/_abc.py", PATH_TESTS, TIA_MARK_KIND_ONLY},
	{"pathlib/_local.py", PATH_TESTS, TIA_MARK_KIND_ONLY},
	{"pdb.py", "__init__", TIA_MARK_BORROWS},
	{"platform.py", "_syscmd_file", TIA_MARK_HOUSEKEEPING},
	{"posixpath.py", "islink ismount lexists realpath", TIA_MARK_KIND_ONLY},
	{"shutil.py", "_rmtree_safe_fd _rmtree_safe_fd_step", TIA_MARK_HOUSEKEEPING},
	{"shutil.py", "_stat rmtree", TIA_MARK_KIND_ONLY},
	{"subprocess.py", "_execute_child", TIA_MARK_SPAWNS},
	{"tempfile.py", "_get_default_tempdir", TIA_MARK_HOUSEKEEPING},
	{"tempfile.py", "_mkstemp_inner mkdtemp", TIA_MARK_INVENTS_NAME},
	{"traceback.py", "*", TIA_MARK_HOUSEKEEPING},
	{"unittest/mock.py", "_patch_dict _unpatch_dict", TIA_MARK_HOUSEKEEPING},
	{"unittest/mock.py", "__enter__ _importer get_original", TIA_MARK_PATCHES},
	{"urllib/request.py", "getproxies_environment", TIA_MARK_SEEKS_PROXIES},
	{"uuid.py", "getnode", TIA_MARK_HOUSEKEEPING},
	{"warnings.py", "_formatwarnmsg_impl", TIA_MARK_HOUSEKEEPING},
	{"wsgiref/handlers.py", "read_environ", TIA_MARK_HOUSEKEEPING},
	{NULL, NULL, 0},
};

/* FastAPI finds a line for its errors, and syrupy the snapshots that are unused. */
static const Function library_functions[] = {
	{"_pytest/monkeypatch.py", "setenv undo", TIA_MARK_SETS_VARIABLE},
	{"_pytest/monkeypatch.py", "derive_importpath", TIA_MARK_PATCHES},
	{"django/contrib/staticfiles/finders.py", "find_location", TIA_MARK_KEEPS_NOTHING},
	{"django/core/files/storage/filesystem.py", "exists", TIA_MARK_KEEPS_NOTHING},
	{"django/core/management/__init__.py", "load_command_class", TIA_MARK_KEEPS_NOTHING},
	{"django/urls/resolvers.py", "resolve_error_handler", TIA_MARK_KEEPS_NOTHING},
	{"dotenv/main.py", "resolve_variables", TIA_MARK_EXPANDS_VALUE},
	{"execnet/gateway_base.py", "*", TIA_MARK_STARTS_WORKER},
	{"execnet/gateway_io.py", "*", TIA_MARK_STARTS_WORKER},
	{"fastapi/routing.py", "_extract_endpoint_context", TIA_MARK_HOUSEKEEPING},
	{"syrupy/extensions/base.py", "discover_snapshots", TIA_MARK_HOUSEKEEPING},
	{"tqdm/utils.py", "*", TIA_MARK_SEEKS_TQDM},
	{NULL, NULL, 0},
};

/* The first whose path starts a module's applies. */
static const struct {
	const char *path;
	TiaOwner owner;
	TiaReach keeps;
} libraries[] = {
	/* These parts of pytest act for the test that calls them. */
	{"_pytest/_py/path.py", TIA_BY_STANDARD, TIA_REACH_OWN},
	{"_pytest/monkeypatch.py", TIA_BY_STANDARD, TIA_REACH_OWN},
	{"_pytest/outcomes.py", TIA_BY_STANDARD, TIA_REACH_OWN},
	{"_pytest/pytester.py", TIA_BY_STANDARD, TIA_REACH_OWN},
	{"py/_path/local.py", TIA_BY_STANDARD, TIA_REACH_OWN},

	{"_pytest/_code/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"_pytest/assertion/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"coverage/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"hypothesis/internal/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"pytest_cov/", TIA_BY_TOOL, TIA_REACH_OWN},
	/* These only report on a run: its commit, its machine, its pipeline. */
	{"allure_commons/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"allure_pytest/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"pytest_benchmark/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"pytest_html/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"pytest_jsonreport/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"pytest_metadata/", TIA_BY_TOOL, TIA_REACH_OWN},
	{"teamcity/", TIA_BY_TOOL, TIA_REACH_OWN},

	{"_pytest/", TIA_BY_RUNNER, TIA_REACH_OWN},
	{"execnet/", TIA_BY_RUNNER, TIA_REACH_OWN},
	{"xdist/", TIA_BY_RUNNER, TIA_REACH_OWN},
	{"iniconfig/", TIA_BY_SERVANT, TIA_REACH_OWN},
	{"pluggy/", TIA_BY_SERVANT, TIA_REACH_OWN},

	/* These read a file each time that they are asked. */
	{"django/core/management/commands/loaddata.py", TIA_BY_LIBRARY, TIA_REACH_OWN},
	{"django/views/static.py", TIA_BY_LIBRARY, TIA_REACH_OWN},
	/* These keep what they have read for as long as the process lives. */
	{"babel/", TIA_BY_LIBRARY, TIA_REACH_LATER_TESTS},
	{"chameleon/", TIA_BY_LIBRARY, TIA_REACH_LATER_TESTS},
	{"django/template/backends/django.py", TIA_BY_LIBRARY, TIA_REACH_TEMPLATES},
	{"django/template/library.py", TIA_BY_LIBRARY, TIA_REACH_TEMPLATES},
	{"django/template/loaders/", TIA_BY_LIBRARY, TIA_REACH_TEMPLATES},
	{"django/", TIA_BY_LIBRARY, TIA_REACH_LATER_TESTS},
	{"mako/", TIA_BY_LIBRARY, TIA_REACH_LATER_TESTS},
	{"jinja2/", TIA_BY_LIBRARY, TIA_REACH_TEMPLATES},
	/* These read the snapshots of a test file once, for all of its tests. */
	{"snapshottest/", TIA_BY_LIBRARY, TIA_REACH_TEST_FILE},
	{"syrupy/", TIA_BY_LIBRARY, TIA_REACH_TEST_FILE},
};

static const Function *functions_of(const Function *rows, const char *module)
{
	while (rows->module && !tia_equal(rows->module, module))
		rows++;
	return rows->module ? rows : NULL;
}

TiaKnownModule tia_know_standard(const char *path)
{
	return (TiaKnownModule){TIA_BY_STANDARD, TIA_REACH_OWN,
				functions_of(standard_functions, path)};
}

TiaKnownModule tia_know_library(const char *path)
{
	const Function *functions = functions_of(library_functions, path);
	for (size_t i = 0; i < TIA_COUNT(libraries); i++)
		if (tia_after(path, libraries[i].path))
			return (TiaKnownModule){libraries[i].owner, libraries[i].keeps, functions};
	return (TiaKnownModule){TIA_BY_LIBRARY, TIA_REACH_OWN, functions};
}

static bool has_word(const char *words, const char *word)
{
	size_t length = strlen(word);
	for (const char *found = words; length && (found = strstr(found, word)); found++)
		if ((found == words || found[-1] == ' ') &&
		    (!found[length] || found[length] == ' '))
			return true;
	return false;
}

unsigned tia_known_marks(const TiaKnownModule *module, const char *function)
{
	const Function *first = module->functions;
	for (const Function *row = first;
	     row && row->module && tia_equal(row->module, first->module); row++)
		if (*row->names == '*' || has_word(row->names, function))
			return row->marks;
	return 0;
}
