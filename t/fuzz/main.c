/* libFuzzer's entry points. FUZZ_TARGET names the target, and FUZZ_SCRATCH an empty directory. */

#include "fuzz.h"

#include "base/installation.h"

#include <stdint.h>
#include <stdio.h>

static const struct {
	const char *name;
	void (*run)(GBytes *input);
} targets[] = {
	{"map", fuzz_map},
	{"log", fuzz_log},
	{"outline", fuzz_outline},
	{"outline-cache", fuzz_outline_cache},
	{"coverage-note", fuzz_coverage_note},
	{"lcov", fuzz_coverage_report},
	{"cobertura", fuzz_coverage_report},
	{"clover", fuzz_coverage_report},
	{"jacoco", fuzz_coverage_report},
	{"go", fuzz_coverage_report},
	{"json", fuzz_coverage_report},
	{"coveragepy", fuzz_coverage_report},
};

static void (*target)(GBytes *input);

TiaSnapshot *fuzz_snapshot(void)
{
	static TiaSnapshot *snapshot;
	if (!snapshot) {
		g_autoptr(GError) error = NULL;
		TiaProject *project = tia_project_open(&error);
		snapshot = project ? tia_snapshot_of_work_tree(project, NULL, &error) : NULL;
		g_assert_no_error(error);
		g_assert_nonnull(tia_snapshot_interpreter(snapshot));
	}
	g_hash_table_remove_all(snapshot->observed);
	tia_files_forget(snapshot->files);
	return snapshot;
}

const char *fuzz_scratch(void)
{
	return g_getenv("FUZZ_SCRATCH");
}

void fuzz_write(const char *path, const void *data, gsize length)
{
	/* Some file systems flush a file that is truncated and written again. */
	(void)remove(path);
	g_assert_true(g_file_set_contents_full(path, length ? data : "", (gssize)length,
					       G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
	for (gsize i = 0; i < G_N_ELEMENTS(targets); i++)
		if (g_strcmp0(targets[i].name, g_getenv("FUZZ_TARGET")) == 0)
			target = targets[i].run;
	if (!target || !fuzz_scratch())
		g_error("no such target; 'make fuzz' starts this program");
	tia_data_locate("git-tia");
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GBytes) input = g_bytes_new_static(data, size);
	target(input);
	return 0;
}
