#include "recording/sample.h"

#include "project/launch.h"
#include "recording/read-slots.h"
#include "repo/path.h"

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
	TiaLive *live;
	TiaOptions *options;
	TiaScratch *scratch;
	TiaLaunch *launch;
	int answer;  /* the fork writes its pid, and then the slots */
	int signals; /* it goes on, or ends, when this is closed */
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

TiaSample *tia_sample_start(TiaLive *live)
{
	g_autoptr(TiaOptions) given = tia_options_new(live->project, live->pytest_arguments);
	const char *const *arguments = (const char *const *)given->counted->pdata;
	g_autoptr(TiaSample) sample = g_new(TiaSample, 1);
	*sample = (TiaSample){live,
			      tia_options_new(live->project, arguments),
			      tia_scratch_new("survey", NULL),
			      NULL,
			      -1,
			      -1};
	if (!sample->scratch || (sample->answer = open_pipe(sample, "answer", O_RDONLY)) < 0 ||
	    (sample->signals = open_pipe(sample, "signals", O_RDWR)) < 0)
		return NULL;
	g_autoptr(json_t) job =
		json_pack("{s{} s[] s[] s[] s[] sb sb s{} so}", "fillers", "prune", "skip",
			  "compile", "order", "reverse", FALSE, "serial", TRUE, "hidden", "survey",
			  tia_json_string(sample->scratch->path));
	sample->launch = tia_launch(live->project, job, arguments, TRUE, NULL);
	return sample->launch ? g_steal_pointer(&sample) : NULL;
}

void tia_sample_free(TiaSample *sample)
{
	g_clear_pointer(&sample->launch, tia_launch_free);
	g_clear_pointer(&sample->scratch, tia_scratch_free);
	if (sample->answer >= 0)
		close(sample->answer);
	if (sample->signals >= 0)
		close(sample->signals);
	tia_options_free(sample->options);
	g_free(sample);
}

gboolean tia_sample_was_stopped(const TiaSample *sample)
{
	return sample->launch->ending.was_stopped;
}

gboolean tia_sample_has_fork(const TiaSample *sample)
{
	g_autofree char *path = path_of(sample, "forked");
	return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean tia_sample_is_partial(const TiaSample *sample)
{
	return sample->options->filters || sample->options->narrows;
}

void tia_sample_continue(TiaSample *sample, const TiaMap *map)
{
	g_autoptr(json_t) names = json_array();
	for (guint i = 0; i < map->facts->len; i++)
		if (tia_map_fact(map, i)->kind == TIA_FACT_LATE)
			json_array_append_new(names, tia_json_string(tia_map_fact(map, i)->key));
	g_autofree char *path = path_of(sample, "later");
	json_dump_file(names, path, JSON_COMPACT);
	close(sample->signals);
	sample->signals = -1;
}

TiaRecording *tia_sample_recording(const TiaSample *sample)
{
	static const char *const none[] = {NULL};
	return tia_recording_read(sample->live, sample->launch->dir, sample->options, none);
}

/* Returns FALSE if the fork has been silent for too long. */
static gboolean read_answer(const TiaSample *sample, GString *text)
{
	char buffer[1 << 16];
	for (;;) {
		ssize_t length = read(sample->answer, buffer, sizeof buffer);
		if (!length)
			return TRUE;
		if (length > 0)
			g_string_append_len(text, buffer, length);
		else if (poll(&(struct pollfd){sample->answer, POLLIN, 0}, 1,
			      PATIENCE_MILLISECONDS) < 1)
			return FALSE;
	}
}

TiaSlots *tia_sample_slots(TiaSample *sample)
{
	g_autoptr(GString) text = g_string_new(NULL);
	gboolean has_ended = read_answer(sample, text);
	char *rest;
	long pid = strtol(text->str, &rest, 10);
	/* It has a session of its own, unless that number is from another namespace. */
	if (!has_ended && pid > 1 && getsid((pid_t)pid) == pid)
		kill((pid_t)-pid, SIGKILL);
	if (!has_ended || *rest++ != '\n')
		return NULL;
	g_autoptr(GBytes) answer = g_bytes_new_static(rest, text->len - (rest - text->str));
	return tia_read_slots(sample->live, answer);
}
