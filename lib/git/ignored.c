#include "git/ignored.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* What one ignored file or directory may hold, and still be copied. */
#define COPIED_FILES 1000
#define COPIED_BYTES (64 << 20)

typedef struct {
	const char *from;
	const char *to;
} Roots;

static gboolean has_entry(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean is_environment(const char *dir)
{
	return has_entry(dir, "pyvenv.cfg") || has_entry(dir, "conda-meta");
}

/* Stale bytecode could pass for that of the commit's sources. */
static gboolean is_cache(const char *path)
{
	return g_strv_contains(TIA_STRV("__pycache__", ".pytest_cache", ".git"),
			       tia_path_name(path));
}

static gboolean fits_budget(const char *path, gint64 *files, gint64 *bytes)
{
	struct stat info;
	if (lstat(path, &info) < 0)
		return TRUE;
	if (--*files < 0 || (*bytes -= info.st_size) < 0)
		return FALSE;
	g_autoptr(GDir) listing = S_ISDIR(info.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *child = g_build_filename(path, name, NULL);
		if (!is_cache(child) && !fits_budget(child, files, bytes))
			return FALSE;
	}
	return !listing || !is_environment(path);
}

static gboolean make_link(const char *target, const char *path, GError **error)
{
	return symlink(target, path) == 0 ||
	       tia_fail(error, "cannot make the link '%s': %s", path, g_strerror(errno));
}

/* A link into the user's work tree, as a strict editable install has, leads into the checkout. */
static gboolean copy_link(const Roots *roots, const char *source, const char *target,
			  GError **error)
{
	g_autofree char *text = g_file_read_link(source, error);
	if (!text)
		return FALSE;
	g_autofree char *dir = g_path_get_dirname(source);
	g_autofree char *absolute = g_canonicalize_filename(text, dir);
	const char *inside = tia_path_below(roots->from, absolute);
	g_autofree char *moved = inside ? g_build_filename(roots->to, inside, NULL) : NULL;
	return make_link(moved ? moved : absolute, target, error);
}

typedef enum {
	COPY,
	LINK_CONTENTS, /* a pattern such as "build/" would not ignore a link of that name */
	LINK,
} Manner;

static gboolean lend(const Roots *roots, const char *path, Manner manner, GError **error)
{
	g_autofree char *source = g_build_filename(roots->from, path, NULL);
	g_autofree char *target = g_build_filename(roots->to, path, NULL);
	struct stat info;
	if (is_cache(path) || lstat(target, &info) == 0 || lstat(source, &info) < 0 ||
	    tia_path_below(source, roots->to))
		return TRUE;
	if (S_ISLNK(info.st_mode))
		return copy_link(roots, source, target, error);
	if (manner == COPY && S_ISREG(info.st_mode) && access(source, R_OK) == 0)
		return tia_copy_file(source, target, error);
	if (manner == LINK || !S_ISDIR(info.st_mode))
		return make_link(source, target, error);
	if (mkdir(target, 0777) < 0)
		return tia_fail(error, "cannot make '%s': %s", target, g_strerror(errno));
	g_autoptr(GDir) listing = g_dir_open(source, 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *child = tia_path_join(path, name);
		if (!lend(roots, child, manner == COPY ? COPY : LINK, error))
			return FALSE;
	}
	return TRUE;
}

gboolean tia_ignored_lend(const TiaRepo *origin, const char *root, GError **error)
{
	g_autoptr(GString) listing = tia_git(
		origin->root,
		TIA_STRV("--git-dir", origin->git_dir, "--work-tree", origin->root, "ls-files",
			 "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
		NULL, error);
	const Roots roots = {origin->root, root};
	gsize offset = 0;
	for (const char *record; listing && (record = tia_next_record(listing, &offset));) {
		g_autofree char *source = g_canonicalize_filename(record, origin->root);
		const char *path = tia_path_below(origin->root, source);
		g_autofree char *parent = tia_path_dir(path);
		if (!has_entry(root, parent))
			continue;
		gint64 files = COPIED_FILES;
		gint64 bytes = COPIED_BYTES;
		Manner manner = fits_budget(source, &files, &bytes) ? COPY : LINK_CONTENTS;
		if (!lend(&roots, path, manner, error))
			return FALSE;
	}
	return listing != NULL;
}
