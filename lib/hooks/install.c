#include "hooks/install.h"

#include "repo/error.h"
#include "repo/git.h"
#include "repo/path.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define SIGNATURE "#!/bin/sh\n# Written by git tia install"
#define KEPT_SUFFIX ".before-tia"

static const struct {
	const char *name;
	const char *script;
} hooks[] = {
	{
		"post-commit",
#include "hooks/post-commit.inc"
	},
	{
		"pre-push",
#include "hooks/pre-push.inc"
	},
};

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

static gboolean is_own(const char *path)
{
	g_autofree char *text = NULL;
	return g_file_get_contents(path, &text, NULL, NULL) && g_str_has_prefix(text, SIGNATURE);
}

static gboolean move(const char *from, const char *to, GError **error)
{
	return g_rename(from, to) == 0 ||
	       tia_fail(error, "cannot rename '%s': %s", from, g_strerror(errno));
}

/* Returns whether a hook of the user's has to make room. */
static gboolean is_in_the_way(const char *path)
{
	return exists(path) && !is_own(path);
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

static gboolean check_room(const char *path, GError **error)
{
	g_autofree char *kept = g_strconcat(path, KEPT_SUFFIX, NULL);
	return !is_in_the_way(path) || !exists(kept) || have_same_content(path, kept) ||
	       tia_fail(error,
			"'%s' has replaced git tia's hook, and '%s' is still there\nhint: merge or "
			"remove one of them, and install again",
			path, tia_path_name(kept));
}

static gboolean install(const char *path, const char *script, gboolean is_shared, GError **error)
{
	g_autofree char *kept = g_strconcat(path, KEPT_SUFFIX, NULL);
	if (is_in_the_way(path)) {
		if (!move(path, kept, error))
			return FALSE;
		tia_notice("your %s hook still runs first, as %s", tia_path_name(path),
			   tia_path_name(kept));
	}
	g_autoptr(GString) text = g_string_new(script);
	if (is_shared)
		g_string_replace(text, "git tia hook ", "git tia hook --if-enabled ", 0);
	return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0777,
					error) &&
	       (g_chmod(path, 0755) == 0 ||
		tia_fail(error, "cannot make '%s' executable: %s", path, g_strerror(errno)));
}

gboolean tia_hooks_install(const TiaRepo *repo, const char *dir, GError **error)
{
	if (g_mkdir_with_parents(dir, 0777) < 0)
		return tia_fail(error, "cannot make '%s': %s\nhint: check core.hooksPath", dir,
				g_strerror(errno));
	for (gsize i = 0; i < G_N_ELEMENTS(hooks); i++) {
		g_autofree char *path = g_build_filename(dir, hooks[i].name, NULL);
		if (!check_room(path, error))
			return FALSE;
	}
	/* Other repositories may use such a directory too, and have no pytest suite. */
	gboolean is_shared =
		!tia_path_below(repo->root, dir) && !tia_path_below(repo->common_dir, dir);
	for (gsize i = 0; i < G_N_ELEMENTS(hooks); i++) {
		g_autofree char *path = g_build_filename(dir, hooks[i].name, NULL);
		if (!install(path, hooks[i].script, is_shared, error))
			return FALSE;
	}
	g_autofree char *output =
		is_shared ? tia_git_text(repo->root, TIA_STRV("config", "tia.hooks", "true"), error)
			  : NULL;
	return output || !is_shared;
}

gboolean tia_hooks_uninstall(const TiaRepo *repo, const char *dir, guint *removed, GError **error)
{
	for (gsize i = 0; i < G_N_ELEMENTS(hooks); i++) {
		g_autofree char *path = g_build_filename(dir, hooks[i].name, NULL);
		g_autofree char *kept = g_strconcat(path, KEPT_SUFFIX, NULL);
		if (!is_own(path))
			continue;
		if (g_unlink(path) < 0)
			return tia_fail(error, "cannot remove '%s': %s", path, g_strerror(errno));
		if (exists(kept) && !move(kept, path, error))
			return FALSE;
		++*removed;
	}
	g_free(tia_git_text(repo->root, TIA_STRV("config", "--unset-all", "tia.hooks"), NULL));
	return TRUE;
}

GStrv tia_hooks_installed(const TiaRepo *repo)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	g_autofree char *dir = tia_hooks_dir(repo, NULL);
	gboolean is_enabled = FALSE;
	tia_config_get_bool(repo->config, "tia.hooks", &is_enabled, NULL);
	for (gsize i = 0; dir && i < G_N_ELEMENTS(hooks); i++) {
		g_autofree char *path = g_build_filename(dir, hooks[i].name, NULL);
		g_autofree char *text = NULL;
		if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
		    g_file_get_contents(path, &text, NULL, NULL) && strstr(text, "tia hook") &&
		    (is_enabled || !strstr(text, "--if-enabled")))
			g_strv_builder_add(names, hooks[i].name);
	}
	return g_strv_builder_end(names);
}
