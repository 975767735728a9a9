#include "static/ci-setup.h"

#include "base/error.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/strings.h"
#include "git/git.h"

#include <string.h>

#define DEFAULT_PYTHON "3.13"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static gboolean has_file(const TiaRepo *repo, const char *name)
{
	g_autofree char *path = g_build_filename(repo->root, name, NULL);
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void guess_installer(TiaCiSetup *setup, const TiaRepo *repo)
{
	/* In an environment of its own, uv gets whichever Python the project asks for. */
	setup->makes_venv = has_file(repo, "uv.lock");
	if (setup->makes_venv)
		setup->install = "pip install uv\nuv sync --all-packages\nuv pip install "
				 "pytest pytest-cov";
	else if (has_file(repo, "poetry.lock"))
		setup->install = "pip install poetry pytest pytest-cov\n"
				 "POETRY_VIRTUALENVS_CREATE=false poetry install";
	else if (has_file(repo, "requirements.txt"))
		setup->install = "pip install -r requirements.txt pytest pytest-cov";
	else if (has_file(repo, "pyproject.toml") || has_file(repo, "setup.py"))
		setup->install = "pip install -e . pytest pytest-cov";
	else
		setup->install = "pip install pytest pytest-cov";
}

/* pyenv and uv also take comments, several versions, and names such as cpython@3.12. */
static void guess_python(TiaCiSetup *setup, const TiaRepo *repo)
{
	g_autofree char *path = g_build_filename(repo->root, ".python-version", NULL);
	g_autofree char *content = NULL;
	if (!g_file_get_contents(path, &content, NULL, NULL))
		content = g_strdup("");
	char *text = content + (g_str_has_prefix(content, BYTE_ORDER_MARK) ? 3 : 0);
	g_auto(GStrv) parts =
		g_regex_split_simple("^[^#\\n]*?(?<![\\d.])(3\\.\\d+(?:\\.\\d+\\b)?)",
				     g_strstrip(text), G_REGEX_MULTILINE | G_REGEX_RAW, 0);
	setup->python = g_strdup(g_strv_length(parts) > 1 ? parts[1] : DEFAULT_PYTHON);
	setup->is_plain_pin = g_str_equal(text, setup->python);
}

static char *default_branch(const TiaRepo *repo)
{
	g_autofree char *remote = tia_git_text(
		repo->root, TIA_STRV("symbolic-ref", "-q", "refs/remotes/origin/HEAD"), NULL);
	if (remote && g_str_has_prefix(remote, "refs/remotes/origin/"))
		return g_strdup(remote + strlen("refs/remotes/origin/"));
	for (const char *const *name = TIA_STRV("main", "master"); *name; name++) {
		g_autofree char *id = tia_repo_lookup(repo, *name);
		if (id)
			return g_strdup(*name);
	}
	char *current =
		tia_git_text(repo->root, TIA_STRV("symbolic-ref", "--short", "-q", "HEAD"), NULL);
	return current ? current : g_strdup("main");
}

static gboolean is_web_url(const char *text)
{
	return g_regex_match_simple("^https?://[\\w.:\\[\\]-]+/[\\w.~:/?#@!&()*+,;=%-]+\\z", text,
				    G_REGEX_RAW, 0);
}

/* pip and uv note where a wheel came from in its metadata. Its data is in PREFIX/share/git-tia. */
static char *own_origin(void)
{
	g_autofree char *lib = g_build_filename(tia_data_dir(), "../../lib", NULL);
	g_autoptr(GDir) listing = g_dir_open(lib, 0, NULL);
	for (const char *python; listing && (python = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(
			lib, python, "site-packages/git_tia-" PACKAGE_VERSION ".dist-info",
			"direct_url.json", NULL);
		g_autoptr(json_t) origin = json_load_file(path, 0, NULL);
		const char *url = tia_json_text(json_object_get(origin, "url"));
		if (json_object_get(origin, "archive_info") && is_web_url(url))
			return g_strdup(url);
	}
	return g_strdup("");
}

TiaCiSetup *tia_ci_setup_new(const TiaRepo *repo, const char *wheel, GError **error)
{
	const char *url = wheel ? wheel : tia_config_get(repo->config, "tia.wheel", NULL);
	if (url && !is_web_url(url)) {
		g_set_error(error, TIA_ERROR, wheel ? TIA_ERROR_USAGE : TIA_ERROR_FAILED,
			    "bad value for %s\nhint: give an http or https URL, percent-encoded, "
			    "and with no user or password, since it will be committed",
			    wheel ? "--wheel" : "tia.wheel");
		return NULL;
	}
	TiaCiSetup *setup = g_new0(TiaCiSetup, 1);
	setup->default_branch = default_branch(repo);
	setup->full_branches = tia_config_get_all(repo->config, "tia.fullbranch");
	setup->wheel = url ? g_strdup(url) : own_origin();
	guess_python(setup, repo);
	guess_installer(setup, repo);
	return setup;
}

void tia_ci_setup_free(TiaCiSetup *setup)
{
	g_free(setup->default_branch);
	g_free(setup->wheel);
	g_free(setup->python);
	g_free(setup);
}
