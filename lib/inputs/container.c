#include "inputs/container.h"

#include "base/path.h"
#include "recorder/run.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

static char *inode_of(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 ? g_strdup_printf(TIA_INODE_FORMAT, (uintmax_t)info.st_dev,
							(uintmax_t)info.st_ino)
				      : NULL;
}

void tia_container_describe_host(const TiaProject *project, json_t *job)
{
	g_autofree char *namespace = inode_of(TIA_MOUNTS);
	g_autofree char *root = inode_of(project->repo->root);
	json_object_set_new(job, "namespace", tia_json_string(namespace));
	json_object_set_new(job, "root_inode", tia_json_string(root));
}

/* A NULL `inode` says that the container has nothing there. */
static gboolean shares(const char *path, const char *inode)
{
	g_autofree char *here = inode_of(path);
	return g_strcmp0(here, inode) == 0;
}

gboolean tia_container_shares_file(const TiaProject *project, const json_t *python,
				   const char *noted)
{
	gsize length = strcspn(noted, " ");
	g_autofree char *inode = g_strndup(noted, length);
	g_autofree char *key =
		tia_container_host_path(project, python, noted + length + (noted[length] == ' '));
	g_autofree char *path = g_canonicalize_filename(key, project->repo->root);
	return shares(path, inode);
}

gboolean tia_container_shares_python(const json_t *python)
{
	const char *path;
	json_t *inode;
	json_object_foreach (json_object_get(json_object_get(python, "start"), "inodes"), path,
			     inode)
		if (!shares(path, json_string_value(inode)))
			return FALSE;
	return TRUE;
}

gboolean tia_container_lacks_project(const json_t *python)
{
	return json_is_null(json_object_get(python, "mount"));
}

char *tia_container_host_path(const TiaProject *project, const json_t *python, const char *path)
{
	const char *mount = json_string_value(json_object_get(python, "mount"));
	const char *inside = mount ? tia_path_below(mount, path) : NULL;
	return inside ? g_build_filename(project->repo->root, inside, NULL) : g_strdup(path);
}
