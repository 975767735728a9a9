#include "recorder/container.h"

#include "recorder/run.h"
#include "recorder/text.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_INODE 48

static bool is_contained;

static bool leads_to(const char *path, TiaInode inode)
{
	struct stat info;
	return stat(path, &info) == 0 && info.st_dev == inode.device && info.st_ino == inode.number;
}

void tia_container_look(void)
{
	static char folder[PATH_MAX];
	TiaShared *run = tia_self.run;
	is_contained = run->namespace.number && !leads_to(TIA_MOUNTS, run->namespace);
	if (!is_contained || tia_is_child() || !getcwd(folder, sizeof folder))
		return;
	for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0')
		if (leads_to(folder, run->root_inode)) {
			tia_copy(run->mount, PATH_MAX, folder);
			return;
		}
}

void tia_container_see_file(const char *plain, const char *key, TiaReach reach)
{
	static char text[MAX_INODE + PATH_MAX];
	struct stat info;
	if (!is_contained || stat(plain, &info) < 0 || !S_ISREG(info.st_mode))
		return;
	(void)snprintf(text, sizeof text, TIA_INODE_FORMAT " %s", (uintmax_t)info.st_dev,
		       (uintmax_t)info.st_ino, key);
	tia_see("inode", text, reach);
}
