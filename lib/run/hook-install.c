#include "run/hook-install.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"
#include "run/hook-script.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static const char *const hooks[] = {"post-commit", "pre-push"};

char *tia_hooks_dir(const TiaRepo *repo, GError **error)
{
	return tia_git_text(repo->root,
			    TIA_STRV("rev-parse", "--path-format=absolute", "--git-path", "hooks"),
			    error);
}

static gboolean exists(const char *path)
{
	GStatBuf info;
	return g_lstat(path, &info) == 0;
}

static gboolean move(const char *from, const char *to, GError **error)
{
	return g_rename(from, to) == 0 ||
	       tia_fail(error, "cannot rename '%s': %s", from, g_strerror(errno));
}

static gboolean discard(const char *path, GError **error)
{
	return g_unlink(path) == 0 ||
	       tia_fail(error, "cannot remove '%s': %s", path, g_strerror(errno));
}

static char *kept_path(const char *dir, const char *name)
{
	return g_strconcat(dir, "/", name, TIA_KEPT_SUFFIX, NULL);
}

/* Returns whether a hook of the user's has to make room. */
static gboolean is_in_the_way(const char *path)
{
	return exists(path) && !tia_script_is_own(path);
}

static gboolean have_same_content(const char *a, const char *b)
{
	g_autofree char *first = NULL;
	g_autofree char *second = NULL;
	gsize sizes[2];
	return g_file_get_contents(a, &first, &sizes[0], NULL) &&
	       g_file_get_contents(b, &second, &sizes[1], NULL) && sizes[0] == sizes[1] &&
	       memcmp(first, second, sizes[0]) == 0;
}

/* Whether the kept hook is a manager that has since installed itself again. */
static gboolean is_earlier_copy(const char *kept, const char *usual)
{
	return have_same_content(kept, usual) ||
	       (tia_script_is_of_pre_commit(kept) && tia_script_is_of_pre_commit(usual));
}

/* Where git tia's script belongs. */
static char *place_of(const char *dir, const char *name)
{
	char *managed = tia_script_find_managed(dir, name);
	if (managed)
		return managed;
	g_autofree char *usual = g_build_filename(dir, name, NULL);
	g_autofree char *legacy = g_strconcat(usual, ".legacy", NULL);
	/* The next `pre-commit install` would move a script of ours over the hook that it runs. */
	gboolean is_behind = tia_script_is_of_pre_commit(usual) && exists(legacy) &&
			     g_file_test(usual, G_FILE_TEST_IS_EXECUTABLE);
	return is_behind ? g_steal_pointer(&legacy) : g_steal_pointer(&usual);
}

static gboolean check_room(const char *dir, const char *name, GError **error)
{
	g_autofree char *path = place_of(dir, name);
	g_autofree char *kept = kept_path(dir, name);
	return !is_in_the_way(path) || !exists(kept) || have_same_content(path, kept) ||
	       tia_fail(error,
			"'%s' has replaced git tia's hook, and '%s' is still there\nhint: merge or "
			"remove one of them, and install again",
			path, tia_path_name(kept));
}

static gboolean install(const TiaRepo *repo, const char *dir, const char *name, GError **error)
{
	g_autofree char *path = place_of(dir, name);
	g_autofree char *kept = kept_path(dir, name);
	if (is_in_the_way(path)) {
		if (!move(path, kept, error))
			return FALSE;
		tia_notice("your %s hook still runs first, as %s", tia_path_name(path),
			   tia_path_name(kept));
	}
	if (!g_str_equal(tia_path_below(dir, path), name))
		tia_notice("your %s hook runs git tia's, as %s", name, tia_path_below(dir, path));
	return tia_script_write(repo, dir, name, path, error);
}

gboolean tia_hooks_install(const TiaRepo *repo, const char *dir, GError **error)
{
	if (g_mkdir_with_parents(dir, 0777) < 0)
		return tia_fail(error, "cannot make '%s': %s\nhint: check core.hooksPath", dir,
				g_strerror(errno));
	for (gsize i = 0; i < G_N_ELEMENTS(hooks); i++)
		if (!check_room(dir, hooks[i], error))
			return FALSE;
	for (gsize i = 0; i < G_N_ELEMENTS(hooks); i++)
		if (!install(repo, dir, hooks[i], error))
			return FALSE;
	gboolean is_shared = tia_script_is_shared(repo, dir);
	g_autofree char *output =
		is_shared ? tia_git_text(repo->root, TIA_STRV("config", "tia.hooks", "true"), error)
			  : NULL;
	return output || !is_shared;
}

/* `place` is in `dir` or one directory down, where a relative link has to lead one further up. */
static gboolean put_back(const char *dir, const char *kept, const char *place, GError **error)
{
	g_autofree char *link = g_file_read_link(kept, NULL);
	if (!link || g_path_is_absolute(link) || !strchr(tia_path_below(dir, place), '/'))
		return move(kept, place, error);
	g_autofree char *longer = g_build_filename("..", link, NULL);
	return (symlink(longer, place) == 0 ||
		tia_fail(error, "cannot create '%s': %s", place, g_strerror(errno))) &&
	       discard(kept, error);
}

static gboolean uninstall(const char *dir, const char *name, guint *removed, GError **error)
{
	g_autofree char *usual = g_build_filename(dir, name, NULL);
	g_autofree char *kept = kept_path(dir, name);
	g_autofree char *managed = tia_script_find_managed(dir, name);
	g_autoptr(GPtrArray) scripts = tia_script_find_moved(dir, name);
	if (tia_script_is_own(usual))
		g_ptr_array_add(scripts, g_strdup(usual));
	for (guint i = 0; i < scripts->len; i++) {
		const char *path = scripts->pdata[i];
		g_autofree char *beside = g_strconcat(path, TIA_KEPT_SUFFIX, NULL);
		if (!discard(path, error) || (exists(beside) && !move(beside, path, error)))
			return FALSE;
		++*removed;
	}
	if (!scripts->len || !exists(kept))
		return TRUE;
	if (is_earlier_copy(kept, usual))
		return discard(kept, error);
	const char *place = !exists(usual) ? usual : managed ? managed : scripts->pdata[0];
	if (exists(place)) {
		tia_notice("'%s' stays as it is, and does not run", kept);
		return TRUE;
	}
	if (place != usual)
		tia_notice("your earlier %s hook takes the place of git tia's, as %s", name,
			   tia_path_below(dir, place));
	return put_back(dir, kept, place, error);
}

gboolean tia_hooks_uninstall(const TiaRepo *repo, const char *dir, guint *removed, GError **error)
{
	for (gsize i = 0; i < G_N_ELEMENTS(hooks); i++)
		if (!uninstall(dir, hooks[i], removed, error))
			return FALSE;
	g_free(tia_git_text(repo->root, TIA_STRV("config", "--unset-all", "tia.hooks"), NULL));
	return TRUE;
}

gboolean tia_hooks_check_kept(const TiaRepo *repo, const char *name, GError **error)
{
	g_autofree char *dir = tia_hooks_dir(repo, NULL);
	if (!dir)
		return TRUE;
	g_autofree char *usual = g_build_filename(dir, name, NULL);
	g_autofree char *kept = kept_path(dir, name);
	if (!g_file_test(kept, G_FILE_TEST_IS_EXECUTABLE) || tia_script_is_own(usual) ||
	    is_earlier_copy(kept, usual))
		return TRUE;
	g_autoptr(GPtrArray) moved = tia_script_find_moved(dir, name);
	const char *mended = NULL;
	for (guint i = 0; i < moved->len; i++) {
		const char *path = moved->pdata[i];
		if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) || !tia_script_goes_by_path(path))
			continue;
		if (!tia_script_write(repo, dir, name, path, error))
			return FALSE;
		mended = tia_path_below(dir, path);
	}
	if (mended)
		return tia_fail(error,
				"your hook '%s' has not run since git tia's became '%s'\n"
				"hint: that is mended, and it runs from the next %s on",
				tia_path_name(kept), mended,
				g_str_equal(name, "pre-push") ? "push" : "commit");
	g_autofree char *managed = tia_script_find_managed(dir, name);
	if (!managed)
		tia_notice("git tia no longer runs your hook '%s', as its own has been replaced\n"
			   "hint: have your %s hook do that work, and remove the file",
			   kept, name);
	return TRUE;
}

GStrv tia_hooks_installed(const TiaRepo *repo)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	g_autofree char *dir = tia_hooks_dir(repo, NULL);
	gboolean is_enabled = FALSE;
	tia_config_get_bool(repo->config, "tia.hooks", &is_enabled, NULL);
	for (gsize i = 0; dir && i < G_N_ELEMENTS(hooks); i++) {
		g_autofree char *managed = tia_script_find_managed(dir, hooks[i]);
		g_autofree char *usual = g_build_filename(dir, hooks[i], NULL);
		const char *path = managed ? managed : usual;
		g_autofree char *text = NULL;
		if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
		    g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "tia hook") &&
		    (is_enabled || !strstr(text, "--if-enabled")))
			g_strv_builder_add(names, hooks[i]);
	}
	return g_strv_builder_end(names);
}
