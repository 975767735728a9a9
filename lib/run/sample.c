#include "run/sample.h"

#include "inputs/launch.h"
#include "run/read-logs.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A fork can wait for ever, on a lock that another thread held. */
#define PATIENCE_MILLISECONDS 120000

struct TiaSample {
	TiaSnapshot *snapshot;
	TiaPytestOptions *options;
	TiaScratch *scratch;
	TiaLaunch *launch;
	guint32 seed;
	int alive;   /* each fork writes its pid, and keeps this open */
	int signals; /* they go on, or end, when this is closed */
};

static char *path_of(const TiaSample *sample, const char *name)
{
	return g_build_filename(sample->scratch->path, name, NULL);
}

static int open_pipe(const TiaSample *sample, const char *name, int flags)
{
	g_autofree char *path = path_of(sample, name);
	return mkfifo(path, 0600) == 0 ? open(path, flags | O_NONBLOCK | O_CLOEXEC) : -1;
}

static gboolean has_file(const TiaSample *sample, const char *name)
{
	g_autofree char *path = path_of(sample, name);
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

TiaSample *tia_sample_new(TiaSnapshot *snapshot, guint32 seed)
{
	g_autoptr(TiaPytestOptions) given =
		tia_pytest_options_new(snapshot->project, snapshot->pytest_arguments);
	const char *const *arguments = (const char *const *)given->counted->pdata;
	g_autoptr(TiaSample) sample = g_new(TiaSample, 1);
	*sample = (TiaSample){.snapshot = snapshot,
			      .options = tia_pytest_options_new(snapshot->project, arguments),
			      .scratch = tia_scratch_new("survey", NULL),
			      .seed = seed,
			      .alive = -1,
			      .signals = -1};
	if (!sample->scratch || (sample->alive = open_pipe(sample, "alive", O_RDONLY)) < 0 ||
	    (sample->signals = open_pipe(sample, "signals", O_RDWR)) < 0)
		return NULL;
	return g_steal_pointer(&sample);
}

static void add_orders(const TiaSample *sample, json_t *job, gboolean runs_tests)
{
	json_object_set_new(job, "survey", tia_json_string(sample->scratch->path));
	json_object_set_new(job, "runs_tests", json_boolean(runs_tests));
	json_object_set_new(job, "seed", json_sprintf("%u", sample->seed));
}

gboolean tia_sample_take(TiaSample *sample)
{
	g_autoptr(json_t) job =
		json_pack("{s{} s[] s[] s[] s[] sb sb s{}}", "fillers", "prune", "skip", "compile",
			  "order", "reverse", FALSE, "serial", TRUE, "hidden");
	add_orders(sample, job, FALSE);
	/* A run that has declined has left that. */
	g_autofree char *first = path_of(sample, "first");
	unlink(first);
	sample->launch =
		tia_launch(sample->snapshot->project, job,
			   (const char *const *)sample->options->counted->pdata, TRUE, NULL);
	return sample->launch && has_file(sample, "collected");
}

void tia_sample_join(TiaSample *sample, json_t *job)
{
	add_orders(sample, job, TRUE);
}

gboolean tia_sample_was_declined(const TiaSample *sample)
{
	return has_file(sample, "declined");
}

void tia_sample_free(TiaSample *sample)
{
	g_clear_pointer(&sample->launch, tia_launch_free);
	g_clear_pointer(&sample->scratch, tia_scratch_free);
	if (sample->alive >= 0)
		close(sample->alive);
	if (sample->signals >= 0)
		close(sample->signals);
	tia_pytest_options_free(sample->options);
	g_free(sample);
}

gboolean tia_sample_was_stopped(const TiaSample *sample)
{
	return sample->launch && sample->launch->ending.was_stopped;
}

gboolean tia_sample_is_partial(const TiaSample *sample)
{
	return sample->options->filters || sample->options->narrows;
}

static json_t *keys_of(const TiaMap *map, TiaFactKind kind)
{
	json_t *keys = json_array();
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_map_fact(map, i)->kind == kind)
			json_array_append_new(keys, tia_json_string(tia_map_fact(map, i)->key));
	return keys;
}

void tia_sample_continue(TiaSample *sample, const TiaMap *map, gboolean asks)
{
	g_autoptr(json_t) orders =
		json_pack("{so so}", "modules", keys_of(map, TIA_FACT_LATE), "questions",
			  asks ? keys_of(map, TIA_FACT_QUESTION) : json_array());
	g_autofree char *path = path_of(sample, "later");
	json_dump_file(orders, path, JSON_COMPACT);
	close(sample->signals);
	sample->signals = -1;
}

TiaRecording *tia_sample_recording(const TiaSample *sample)
{
	static const char *const none[] = {NULL};
	return tia_recording_read(sample->snapshot, sample->launch->dir, sample->options, none);
}

/* Returns FALSE if they have been silent for too long. */
static gboolean await_forks(const TiaSample *sample, GString *pids)
{
	char buffer[64];
	for (;;) {
		ssize_t length = read(sample->alive, buffer, sizeof buffer);
		if (!length)
			return TRUE;
		if (length > 0)
			g_string_append_len(pids, buffer, length);
		else if (poll(&(struct pollfd){sample->alive, POLLIN, 0}, 1,
			      PATIENCE_MILLISECONDS) < 1)
			return FALSE;
	}
}

static void kill_forks(char *pids)
{
	/* Each has a session of its own, unless its number is from another namespace. */
	for (long pid; (pid = strtol(pids, &pids, 10)) > 1;)
		if (getsid((pid_t)pid) == pid)
			kill((pid_t)-pid, SIGKILL);
}

/* A fork that has come to its end has written a dot. */
static gboolean append_answer(GByteArray *whole, const TiaSample *sample, const char *name)
{
	g_autofree char *path = path_of(sample, name);
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
	gsize size = file ? g_mapped_file_get_length(file) : 0;
	if (!size || g_mapped_file_get_contents(file)[size - 1] != '.')
		return FALSE;
	g_byte_array_append(whole, (guint8 *)g_mapped_file_get_contents(file), size - 1);
	return TRUE;
}

GBytes *tia_sample_answer(TiaSample *sample)
{
	g_autoptr(GString) pids = g_string_new(NULL);
	if (!await_forks(sample, pids)) {
		kill_forks(pids->str);
		return NULL;
	}
	g_autoptr(GByteArray) whole = g_byte_array_new();
	if (has_file(sample, "spoiled") || !append_answer(whole, sample, "first") ||
	    !append_answer(whole, sample, "collected") || !append_answer(whole, sample, "imported"))
		return NULL;
	return g_byte_array_free_to_bytes(g_steal_pointer(&whole));
}

guint32 tia_sample_seed(const TiaSample *sample)
{
	return sample->seed;
}
