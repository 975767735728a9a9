#include "base/scratch.h"

#include "base/error.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "git-tia-tmp-"

static int open_directory(const char *path)
{
	return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

gboolean tia_scratch_reclaim(const char *path)
{
	if (!g_str_has_prefix(tia_path_name(path), PREFIX))
		return FALSE;
	int dir = open_directory(path);
	if (dir < 0)
		return errno == ENOENT;
	struct stat info;
	gboolean is_abandoned = fstat(dir, &info) == 0 && info.st_uid == geteuid() &&
				flock(dir, LOCK_EX | LOCK_NB) == 0;
	if (is_abandoned)
		tia_path_remove_tree(path);
	close(dir);
	return is_abandoned;
}

void tia_scratch_sweep(void)
{
	g_autoptr(GDir) listing = g_dir_open(g_get_tmp_dir(), 0, NULL);
	for (const char *name; listing && (name = g_dir_read_name(listing));) {
		g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
		tia_scratch_reclaim(path);
	}
}

TiaScratch *tia_scratch_new(const char *purpose, GError **error)
{
	tia_scratch_sweep();
	/* Until the directory is locked, another process's sweep can take it. */
	for (;;) {
		g_autofree char *made =
			g_strdup_printf("%s/" PREFIX "%s-XXXXXX", g_get_tmp_dir(), purpose);
		if (!g_mkdtemp(made))
			break;
		TiaScratch scratch = {.lock = open_directory(made)};
		if (scratch.lock >= 0) {
			/* Where directories cannot be locked, none is swept either. */
			flock(scratch.lock, LOCK_EX);
			if ((scratch.path = realpath(made, NULL)))
				return g_memdup2(&scratch, sizeof scratch);
			close(scratch.lock);
		}
		if (errno != ENOENT)
			break;
	}
	tia_fail(error, "cannot make a directory in '%s': %s\nhint: set TMPDIR to another place",
		 g_get_tmp_dir(), g_strerror(errno));
	return NULL;
}

void tia_scratch_free(TiaScratch *scratch)
{
	tia_path_remove_tree(scratch->path);
	close(scratch->lock);
	g_free(scratch->path);
	g_free(scratch);
}
