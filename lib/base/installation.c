#include "base/installation.h"

#include <glib.h>
#include <stdlib.h>

static const char *program_name;

void tia_data_locate(const char *argv0)
{
	program_name = argv0;
}

static char *own_program(void)
{
	g_autofree char *found = program_name ? g_find_program_in_path(program_name) : NULL;
	return found ? realpath(found, NULL) : NULL;
}

/* In a build tree, a link beside the program leads to the sources. An installation can be moved. */
static char *data_near_program(void)
{
	g_autofree char *program = own_program();
	if (!program)
		return NULL;
	g_autofree char *link = g_strconcat(program, ".python", NULL);
	char *sources = g_file_read_link(link, NULL);
	if (sources)
		return sources;
	g_autofree char *shared = g_canonicalize_filename("../../share/git-tia", program);
	return g_file_test(shared, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&shared) : NULL;
}

const char *tia_data_dir(void)
{
	static const char *dir;
	if (!dir && !(dir = g_getenv("GIT_TIA_DATADIR")))
		dir = data_near_program();
	return dir ? dir : TIA_DATADIR;
}

const char *tia_recorder_library(void)
{
	static const char *const places[] = {"../recorder.so", "../../lib/git-tia/recorder.so"};
	static char *library;
	g_autofree char *program = library ? NULL : own_program();
	for (gsize i = 0; program && !library && i < G_N_ELEMENTS(places); i++) {
		g_autofree char *path = g_canonicalize_filename(places[i], program);
		library = g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
	}
	return library ? library : TIA_LIBDIR "/recorder.so";
}
