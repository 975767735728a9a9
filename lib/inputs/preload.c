#include "inputs/preload.h"

#include "base/error.h"
#include "base/installation.h"
#include "inputs/command.h"
#include "recorder/program.h"
#include "recorder/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct TiaPreload {
	char *library; /* as LD_PRELOAD can name it; NULL if it is not to be loaded */
	int file;      /* that this name leads to, or -1 */
	char *trail;
};

static void copy_folder(char *to, const char *folder)
{
	g_autofree char *plain = g_canonicalize_filename(folder, NULL);
	g_strlcpy(to, plain, PATH_MAX);
}

static TiaInode inode_of(const char *path)
{
	struct stat info;
	return stat(path, &info) == 0 ? (TiaInode){info.st_dev, info.st_ino} : (TiaInode){0};
}

/* All of it is written, since a process that maps a hole in a full disk gets SIGBUS. */
static gboolean write_shared(const TiaProject *project, const char *dir, GError **error)
{
	g_autofree TiaShared *run = g_new0(TiaShared, 1);
	run->size = sizeof *run;
	copy_folder(run->root, project->repo->root);
	copy_folder(run->mount, project->repo->root);
	copy_folder(run->home, tia_data_dir());
	g_autofree char *bytecode = tia_command_bytecode(project);
	copy_folder(run->bytecode, bytecode);
	run->root_inode = inode_of(project->repo->root);
	run->namespace = inode_of(TIA_MOUNTS);
	g_autofree char *path = g_build_filename(dir, TIA_RUN_FILE, NULL);
	g_autoptr(GError) problem = NULL;
	return g_file_set_contents_full(path, (const char *)run, sizeof *run,
					G_FILE_SET_CONTENTS_NONE, 0600, &problem) ||
	       tia_fail(error, "cannot write '%s': %s", path, problem->message);
}

static gboolean fits_command(const TiaProject *project)
{
#if HAVE_RECORDER
	const char *name = project->command[0];
	g_autofree char *dir = g_build_filename(project->repo->root, project->directory, NULL);
	g_autofree char *program = strchr(name, '/') ? g_canonicalize_filename(name, dir)
						     : g_find_program_in_path(name);
	return !program || tia_program_inspect(program, NULL) != TIA_PROGRAM_UNFIT;
#else
	(void)project;
	return FALSE;
#endif
}

TiaPreload *tia_preload_new(const TiaProject *project, const char *dir, GError **error)
{
	g_autoptr(TiaPreload) preload = g_new0(TiaPreload, 1);
	preload->file = -1;
	const char *library = tia_recorder_library();
	if (!fits_command(project) || access(library, R_OK) < 0)
		return g_steal_pointer(&preload);
	if (!write_shared(project, dir, error))
		return NULL;
	/* The loader splits its list at these, and expands what follows a dollar sign. */
	if (strpbrk(library, " :$"))
		preload->file = open(library, O_RDONLY | O_CLOEXEC);
	preload->library =
		preload->file < 0 ? g_strdup(library)
				  : g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), preload->file);
	preload->trail = g_strdup_printf(TIA_TRAIL_FORMAT, TIA_ROLE_LAUNCHER, TIA_LAUNCHER,
					 TIA_LAUNCHER, dir);
	return g_steal_pointer(&preload);
}

void tia_preload_free(TiaPreload *preload)
{
	if (preload->file >= 0)
		close(preload->file);
	g_free(preload->library);
	g_free(preload->trail);
	g_free(preload);
}

GStrv tia_preload_environment(const TiaPreload *preload, char **environment)
{
	GStrv copy = g_strdupv(environment);
	if (!preload->library)
		return copy;
	const char *before = g_environ_getenv(copy, "LD_PRELOAD");
	g_autofree char *list = before ? g_strconcat(before, ":", preload->library, NULL)
				       : g_strdup(preload->library);
	copy = g_environ_setenv(copy, "LD_PRELOAD", list, TRUE);
	return g_environ_setenv(copy, TIA_TRAIL, preload->trail, TRUE);
}
