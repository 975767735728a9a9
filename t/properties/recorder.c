/* The parts of the native recorder that need no Python, built as git tia is, sanitizers included.
 */

#include "recorder/places.h"
#include "recorder/program.h"
#include "recorder/run.h"
#include "recorder/table.h"

#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *random_path(const char *start)
{
	static const char *const names[] = {"", ".", "..", "...", "a", "b", "up", "loop", "far"};
	GString *path = g_string_new(start);
	for (int i = g_test_rand_int_range(1, 8); i; i--)
		g_string_append_printf(path, "/%s",
				       names[g_test_rand_int_range(0, G_N_ELEMENTS(names))]);
	return g_string_free(path, FALSE);
}

static void test_normalize(void)
{
	for (int i = 0; i < 20000; i++) {
		g_autofree char *path = random_path("/x");
		g_autofree char *expected = g_canonicalize_filename(path, NULL);
		char plain[PATH_MAX];
		tia_place_normalize(plain, path);
		g_assert_cmpstr(plain, ==, expected);
	}
}

static void test_resolve(void)
{
	g_autofree char *here = g_get_current_dir();
	g_autofree char *far = g_build_filename(here, "a", "b", NULL);
	g_assert_cmpint(g_mkdir_with_parents("a/b", 0700), ==, 0);
	g_assert_false(symlink("..", "a/up") || symlink("loop", "loop") || symlink(far, "far"));
	int compared = 0;
	for (int i = 0; i < 20000; i++) {
		g_autofree char *path = random_path(here);
		g_autofree char *expected = realpath(path, NULL);
		char real[PATH_MAX];
		tia_place_resolve(real, path);
		if (expected)
			g_assert_cmpstr(real, ==, expected);
		compared += expected != NULL;
	}
	g_assert_cmpint(compared, >, 1000);
}

static void test_long_paths(void)
{
	char absolute[PATH_MAX], result[PATH_MAX];
	for (gsize length = PATH_MAX - 300; length < PATH_MAX + 4; length++) {
		g_autofree char *name = g_strdup_printf("far/%0*d", (int)length, 0);
		if (!tia_place_absolute(absolute, AT_FDCWD, name))
			continue;
		tia_place_normalize(result, absolute);
		g_assert_cmpstr(result, ==, absolute);
		tia_place_resolve(result, absolute);
		g_assert_cmpuint(strlen(result), <, PATH_MAX);
	}
	g_assert_false(tia_place_absolute(absolute, AT_FDCWD, ""));
	g_assert_false(tia_place_absolute(absolute, -1, "a"));
}

static void test_keys(void)
{
	static const char *const rows[][2] = {
		{"/usr/src/app/a.txt", "a.txt"},
		{"/usr/src/app", ""},
		{"/usr/src/app/.venv/bin/tool", NULL},
		{"/usr/src/app/.venv2/a.txt", ".venv2/a.txt"},
		{"/usr/src/app/a/__pycache__/b.pyc", NULL},
		{"/usr/src/app/.coverage.host.12.XaBx", NULL},
		{"/usr/src/app/.coverage.xml", ".coverage.xml"},
		{"/usr/src/application", NULL},
		{"/usr2/a.txt", "/usr2/a.txt"},
		{"/opt/site-packages/a.py", NULL},
		{"/opt/my-site-packages/a.py", "/opt/my-site-packages/a.py"},
	};
	for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
		g_assert_cmpstr(tia_place_key(rows[i][0]), ==, rows[i][1]);
}

static void test_makers(void)
{
	tia_place_set_maker("/t/in", TIA_MAKER_INPUT);
	tia_place_set_maker("/t/in", 5);
	tia_place_set_maker("/t/out", TIA_MAKER_PYTEST);
	tia_place_set_maker("/t/out/a", 7);
	g_assert_cmpuint(tia_place_maker("/t/in"), ==, TIA_MAKER_NONE);
	g_assert_cmpuint(tia_place_maker("/t/outer"), ==, TIA_MAKER_NONE);
	g_assert_cmpuint(tia_place_maker("/t/out/b"), ==, TIA_MAKER_PYTEST);
	g_assert_cmpuint(tia_place_maker("/t/out/a/b"), ==, 7);
	/* Once the table is full, what is made counts as an input. */
	char path[32];
	for (int i = 0; i < 2 * TIA_MAX_HISTORIES; i++) {
		g_snprintf(path, sizeof path, "/many/%d", i);
		tia_place_set_maker(path, 9);
	}
	g_assert_cmpuint(tia_place_maker(path), ==, TIA_MAKER_NONE);
	g_assert_cmpuint(tia_place_maker("/many/0"), ==, 9);
}

static guint families_seen;

static void note_family(pid_t pid G_GNUC_UNUSED, uint32_t family)
{
	families_seen += family;
}

static void test_processes(void)
{
	pid_t child = fork();
	if (!child)
		_exit(0);
	siginfo_t ending;
	g_assert_cmpint(waitid(P_PID, child, &ending, WEXITED | WNOWAIT), ==, 0);
	tia_run_add_process(getpid(), 3);
	tia_run_add_process(getpid(), 3);
	for (uint32_t family = 100; family < 100 + 2 * TIA_MAX_PROCESSES; family++)
		tia_run_add_process(child, family);
	tia_run_each_process(note_family);
	g_assert_cmpuint(families_seen, ==, 3);
	g_assert_false(tia_self.run->has_gap);
	g_assert_cmpint(tia_parent_of(getpid()), ==, getppid());
}

static void test_table(void)
{
	TiaTable table = {0};
	TiaList list = {0};
	char key[32];
	for (int i = 0; i < 50000; i++) {
		g_snprintf(key, sizeof key, "key %d", i);
		int *value = tia_table_get(&table, key, sizeof *value);
		g_assert_cmpint(*value, ==, 0);
		*value = i;
		*(int **)tia_list_add(&list, sizeof value) = value;
	}
	for (int i = 0; i < 50000; i++) {
		g_snprintf(key, sizeof key, "key %d", i);
		const int *value = ((int **)list.items)[i];
		g_assert_true(tia_table_get(&table, key, 0) == value && *value == i);
		g_assert_cmpstr(tia_table_key(value, sizeof *value), ==, key);
	}
	g_assert_null(tia_table_get(&table, "absent", 0));
	tia_list_free(&list);
}

static TiaProgram inspect_content(const char *content, gssize length)
{
	g_assert_true(g_file_set_contents_full("program", content, length, G_FILE_SET_CONTENTS_NONE,
					       0700, NULL));
	return tia_program_inspect("program", NULL);
}

static void test_programs(void)
{
	g_assert_cmpint(tia_program_inspect("/bin/sh", NULL), ==, TIA_PROGRAM_FITS);
	g_assert_cmpint(tia_program_inspect("/bin", NULL), ==, TIA_PROGRAM_ABSENT);
	g_assert_cmpint(inspect_content("#! /bin/sh -e\n", -1), ==, TIA_PROGRAM_FITS);
	g_assert_cmpint(inspect_content("#!program\n", -1), ==, TIA_PROGRAM_ABSENT);
	g_assert_cmpint(inspect_content("echo\n", -1), ==, TIA_PROGRAM_UNFIT);
	g_autofree char *content = NULL;
	gsize length;
	g_assert_true(g_file_get_contents("/bin/true", &content, &length, NULL));
	for (int i = 0; i < 1000; i++) {
		g_autofree char *damaged = g_memdup2(content, length);
		for (int j = 0; j < 8; j++)
			damaged[g_test_rand_int_range(4, 800)] = (char)g_test_rand_int();
		g_assert_cmpint(inspect_content(damaged, i % 2 ? (gssize)length : i), !=,
				TIA_PROGRAM_ABSENT);
	}
}

int main(int argc, char **argv)
{
	static TiaShared run = {
		.root = "/usr/src/app", .installed = "/usr/src/app/.venv", .is_described = true};
	tia_self.run = &run;
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/recorder/normalize", test_normalize);
	g_test_add_func("/recorder/resolve", test_resolve);
	g_test_add_func("/recorder/long-paths", test_long_paths);
	g_test_add_func("/recorder/keys", test_keys);
	g_test_add_func("/recorder/makers", test_makers);
	g_test_add_func("/recorder/processes", test_processes);
	g_test_add_func("/recorder/table", test_table);
	g_test_add_func("/recorder/programs", test_programs);
	return g_test_run();
}
