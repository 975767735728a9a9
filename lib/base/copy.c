#include "base/copy.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean copy_content(const char *source, const char *target, const struct stat *info)
{
	g_autoptr(GMappedFile) content =
		S_ISREG(info->st_mode) ? g_mapped_file_new(source, FALSE, NULL) : NULL;
	gsize length = content ? g_mapped_file_get_length(content) : 0;
	return content &&
	       g_file_set_contents_full(target, length ? g_mapped_file_get_contents(content) : "",
					(gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL) &&
	       chmod(target, info->st_mode & 0777) == 0 &&
	       utimensat(AT_FDCWD, target, (struct timespec[]){info->st_mtim, info->st_mtim}, 0) ==
		       0;
}

gboolean tia_copy_file(const char *source, const char *target, GError **error)
{
	struct stat info;
	if (lstat(target, &info) == 0)
		return tia_fail(error, "cannot copy '%s': '%s' exists", source, target);
	g_autofree char *link = g_file_read_link(source, NULL);
	return (link ? symlink(link, target) == 0
		     : stat(source, &info) == 0 && copy_content(source, target, &info)) ||
	       tia_fail(error, "cannot copy '%s': %s", source, g_strerror(errno));
}
