#include "base/path.h"

#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>

const char *tia_path_below(const char *dir, const char *path)
{
	gsize length = strlen(dir);
	if (!length)
		return path;
	if (strncmp(dir, path, length) != 0)
		return NULL;
	if (path[length] == '/')
		return path + length + 1;
	return path[length] ? NULL : path + length;
}

gboolean tia_path_is_inside(const char *path)
{
	return *path != '/' && !g_str_equal(path, "..") && !g_str_has_prefix(path, "../") &&
	       !g_str_has_suffix(path, "/..") && !strstr(path, "/../");
}

const char *tia_path_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

char *tia_path_dir(const char *path)
{
	const char *slash = strrchr(path, '/');
	return g_strndup(path, slash ? slash - path : 0);
}

char *tia_path_ascend(char *path)
{
	char *slash = strrchr(path, '/');
	*(slash ? slash : path) = '\0';
	return path;
}

char *tia_path_of_test(const char *id)
{
	const char *names = strstr(id, "::");
	return names ? g_strndup(id, names - id) : g_strdup(id);
}

gboolean tia_test_id_is_inside(const char *id)
{
	g_autofree char *path = tia_path_of_test(id);
	g_autofree char *bare = g_strndup(path, strcspn(path, "["));
	return tia_path_is_inside(path) && tia_path_is_inside(bare);
}

char *tia_path_join(const char *dir, const char *name)
{
	return g_strconcat(dir, *dir && *name ? "/" : "", name, NULL);
}

static gboolean matches_from(const char *pattern, const char *path)
{
	g_autofree char *below = g_strconcat(pattern, "/*", NULL);
	return fnmatch(pattern, path, 0) == 0 || fnmatch(below, path, 0) == 0;
}

gboolean tia_path_matches(const char *pattern, const char *path)
{
	g_autoptr(GString) bare = g_string_new(pattern);
	if (g_str_has_suffix(pattern, "/"))
		g_string_truncate(bare, bare->len - 1);
	gboolean anchored = strchr(bare->str, '/') != NULL;
	if (g_str_has_prefix(bare->str, "**/"))
		anchored = FALSE;
	/* In a .gitignore this also stands for no directory at all. */
	g_string_replace(bare, "**/", "*", 0);

	if (anchored)
		return matches_from(bare->str + (*bare->str == '/' && *path != '/'), path);
	for (const char *tail = path; tail; tail = strchr(tail, '/')) {
		tail += *tail == '/';
		if (matches_from(bare->str, tail))
			return TRUE;
	}
	return FALSE;
}

gboolean tia_path_matches_any(const char *const *patterns, const char *path)
{
	for (; *patterns; patterns++)
		if (tia_path_matches(*patterns, path))
			return TRUE;
	return FALSE;
}

static int remove_entry(const char *path, const struct stat *info G_GNUC_UNUSED,
			int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
	(void)remove(path);
	return 0;
}

void tia_path_remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int tia_compare_strings(gconstpointer a, gconstpointer b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}
