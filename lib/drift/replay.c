#include "drift/replay.h"

#include "base/error.h"
#include "base/installation.h"
#include "base/path.h"
#include "base/process.h"
#include "base/progress.h"
#include "base/strings.h"
#include "git/environment.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* Less work than this does not pay for starting another interpreter. */
#define MICROS_PER_WORKER 150000
#define OVERHEAD_MICROS 200
/* The limit that applies, in place of the user's, once hangs have begun to cost time. */
#define SHORT_LIMIT_SECONDS 0.1
#define SHORT_LIMIT_FACTOR 20
/* In a survey, this many of a function's inputs are kept however slow they are. */
#define INPUTS_WORTH_WAITING_FOR 3
#define POLL_MICROS 10000

typedef struct {
	GPid process;  /* 0 once it has been waited for */
	char *results; /* these are paths */
	char *log;
	long counted; /* bytes of the results */
} Worker;

static void worker_free(Worker *worker)
{
	if (worker->process)
		tia_process_wait(worker->process);
	g_unlink(worker->results);
	g_free(worker->results);
	g_free(worker->log);
	g_free(worker);
}

gboolean tia_drift_has_status(const json_t *answer, const char *status)
{
	return g_str_equal(tia_drift_text(answer, "status"), status);
}

/* Moves the project's part of the import path to the stage. An environment in the root stays. */
static void add_import_path(json_t *job, const TiaDriftStage *stage)
{
	json_t *path = json_array();
	json_t *foreign = json_pack("[s+]", tia_data_dir(), "/git_tia_drift/");
	const json_t *recorded = json_object_get(stage->recording->python, "path");
	for (gsize i = 0; i < json_array_size(recorded); i++) {
		const char *entry = json_string_value(json_array_get(recorded, i));
		const char *below = tia_path_below(stage->repo->root, entry);
		if (below && (!*below || tia_tree_has_dir(stage->trees[0], below) ||
			      tia_tree_has_dir(stage->trees[1], below))) {
			g_autofree char *staged = g_build_filename(stage->directory, below, NULL);
			json_array_append_new(path, json_string(staged));
		} else {
			json_array_append_new(path, json_string(entry));
			if (below)
				json_array_append_new(foreign, json_pack("s+", entry, "/"));
		}
	}
	json_object_set_new(job, "path", path);
	json_object_set_new(job, "foreign", foreign);
}

static json_t *common_job(const TiaDriftReplayer *replayer, gboolean explains, GError **error)
{
	const TiaDriftStage *stage = replayer->stage;
	const TiaDriftRecording *recording = stage->recording;
	g_autofree char *pickles = g_build_filename(replayer->scratch->path, "pickles", NULL);
	if (!g_file_test(pickles, G_FILE_TEST_EXISTS) &&
	    !g_file_set_contents_full(pickles, (const char *)recording->data->data,
				      recording->data->len, G_FILE_SET_CONTENTS_NONE, 0600, error))
		return NULL;
	json_t *job = json_pack(
		"{ss ss ss ss sO sO sf sb sb sO?}", "root", stage->repo->root, "stage",
		stage->directory, "pickles", pickles, "writable", replayer->scratch->writable,
		"modules", json_object_get(recording->python, "modules"), "functions",
		recording->functions, "timeout", replayer->timeout, "marks_numbers",
		replayer->marks_numbers, "explains", explains, "keepers", replayer->keepers);
	if (job)
		add_import_path(job, stage);
	else
		tia_fail(error, "the path '%s' is not in UTF-8", stage->directory);
	return job;
}

static json_t *requests_of(const TiaDriftReplayer *replayer, const GArray *inputs, guint first,
			   guint step)
{
	json_t *requests = json_array();
	for (guint i = first; i < inputs->len; i += step) {
		const TiaDriftInput *input = tia_drift_input(inputs, i);
		gboolean is_among_first =
			i < INPUTS_WORTH_WAITING_FOR ||
			tia_drift_input(inputs, i - INPUTS_WORTH_WAITING_FOR)->function !=
				input->function;
		double short_limit =
			SHORT_LIMIT_SECONDS + SHORT_LIMIT_FACTOR * 1e-6 * input->micros;
		json_array_append_new(
			requests,
			json_pack("[iiIif]", i, input->function, (json_int_t)input->offset,
				  input->size,
				  replayer->keepers && is_among_first ? 0.0 : short_limit));
	}
	return requests;
}

static GStrv environment_of(const TiaDriftReplayer *replayer)
{
	const TiaDriftStage *stage = replayer->stage;
	GStrv environment = tia_test_environment();
	g_autofree char *temporary = g_build_filename(replayer->scratch->writable, "tmp", NULL);
	g_autofree char *home = g_canonicalize_filename(tia_data_dir(), NULL);
	g_autofree char *optimize = g_strdup_printf(
		"%d",
		(int)json_integer_value(json_object_get(stage->recording->python, "optimize")));
	g_autofree char *directory =
		g_build_filename(stage->directory, replayer->project->directory, NULL);
	g_mkdir(temporary, 0777);
	g_mkdir_with_parents(directory, 0777);
	environment = g_environ_setenv(environment, "PYTHONPATH", home, TRUE);
	environment = g_environ_setenv(environment, "PYTHONHASHSEED", "0", TRUE);
	environment = g_environ_setenv(environment, "PYTHONOPTIMIZE", optimize, TRUE);
	environment = g_environ_setenv(environment, "TMPDIR", temporary, TRUE);
	return g_environ_setenv(environment, "PWD", directory, TRUE);
}

static gboolean spawn(const TiaDriftReplayer *replayer, const char *const *argv, Worker *worker)
{
	g_auto(GStrv) environment = environment_of(replayer);
	TiaDriftConfinement *confinement = replayer->scratch->confinement;
	g_unlink(worker->log);
	int log = open(worker->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (log < 0)
		return FALSE;
	/* Started in the stage, Python would take a module of the project for one of its own. */
	gboolean has_started = g_spawn_async_with_fds(
		replayer->scratch->path, (char **)argv, environment,
		G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
		confinement ? tia_drift_confine : NULL, confinement, &worker->process, -1, -1, log,
		NULL);
	close(log);
	return has_started;
}

static Worker *start_worker(const TiaDriftReplayer *replayer, json_t *job, guint number,
			    GError **error)
{
	g_autofree char *job_file = g_strdup_printf("%s/job-%u", replayer->scratch->path, number);
	Worker *worker = g_new0(Worker, 1);
	worker->results = g_strdup_printf("%s/results-%u", replayer->scratch->writable, number);
	worker->log = g_strconcat(job_file, ".log", NULL);
	json_object_set_new(job, "results", json_string(worker->results));
	const char *python = tia_drift_text(replayer->stage->recording->python, "executable");
	if (json_dump_file(job, job_file, JSON_COMPACT) != 0) {
		tia_fail(error, "cannot write '%s'", job_file);
	} else {
		if (spawn(replayer, TIA_STRV(python, "-m", "git_tia_drift.replay", job_file),
			  worker))
			return worker;
		tia_fail(error,
			 "cannot run '%s', which the calls were recorded with\n"
			 "hint: run 'git tia drift record' again",
			 python);
	}
	worker_free(worker);
	return NULL;
}

static gboolean fail_with_log(const Worker *worker, GError **error)
{
	const gsize shown = 2000;
	g_autofree char *log = NULL;
	gsize length = 0;
	g_file_get_contents(worker->log, &log, &length, NULL);
	return tia_fail(error, "the replay broke off%s%s", length ? ":\n" : "",
			length ? g_strchomp(log + length - MIN(length, shown)) : "");
}

static gboolean collect(Worker *worker, TiaDriftReplay *replay, GError **error)
{
	gboolean has_succeeded = tia_process_wait(worker->process);
	worker->process = 0;
	if (!has_succeeded)
		return fail_with_log(worker, error);
	g_autofree char *results = NULL;
	if (!g_file_get_contents(worker->results, &results, NULL, error))
		return FALSE;
	for (char *line = results, *end; (end = strchr(line, '\n')); line = end + 1) {
		g_autoptr(json_t) answer = json_loadb(line, end - line, JSON_ALLOW_NUL, NULL);
		const json_t *id = json_object_get(answer, "id");
		gsize index = json_integer_value(id);
		if (id && index < replay->answers->len && !replay->answers->pdata[index])
			replay->answers->pdata[index] = g_steal_pointer(&answer);
		else if (json_object_get(answer, "module"))
			json_object_set(replay->imports, tia_drift_text(answer, "module"), answer);
	}
	return TRUE;
}

static guint count_new_results(Worker *worker)
{
	FILE *results = fopen(worker->results, "rb");
	if (!results)
		return 0;
	guint count = 0;
	(void)fseek(results, worker->counted, SEEK_SET);
	for (int byte; (byte = getc(results)) != EOF; worker->counted++)
		count += byte == '\n';
	(void)fclose(results);
	return count;
}

static void show_progress(const GPtrArray *workers, guint total)
{
	guint done = 0;
	for (gboolean is_running = TRUE; is_running; g_usleep(POLL_MICROS)) {
		is_running = FALSE;
		for (guint i = 0; i < workers->len; i++) {
			Worker *worker = workers->pdata[i];
			done += count_new_results(worker);
			is_running |= tia_process_is_running(worker->process);
		}
		/* Some results are those of imports. */
		tia_progress("replaying calls", is_running ? MIN(done, total - 1) : total, total);
	}
}

static guint count_workers(const TiaDriftReplayer *replayer, const GArray *inputs)
{
	guint64 micros = 0;
	for (guint i = 0; i < inputs->len; i++)
		micros += tia_drift_input(inputs, i)->micros + OVERHEAD_MICROS;
	return CLAMP(MIN(micros / MICROS_PER_WORKER, inputs->len), 1, replayer->jobs);
}

static void drop_answer(gpointer answer)
{
	json_decref(answer);
}

TiaDriftReplay *tia_drift_replay(const TiaDriftReplayer *replayer, TiaDriftSide side,
				 const GArray *inputs, gboolean explains, GError **error)
{
	if (!tia_drift_stage_show(replayer->stage, side, error))
		return NULL;
	g_autoptr(json_t) job = common_job(replayer, explains, error);
	if (!job)
		return NULL;

	/* A fixed share for each, so that both versions see the same calls in the same order. */
	guint count = count_workers(replayer, inputs);
	g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func((GDestroyNotify)worker_free);
	for (guint i = 0; i < count; i++) {
		json_object_set_new(job, "requests", requests_of(replayer, inputs, i, count));
		Worker *worker = start_worker(replayer, job, i, error);
		if (!worker)
			return NULL;
		g_ptr_array_add(workers, worker);
	}

	if (tia_progress_is_wanted())
		show_progress(workers, inputs->len);
	g_autoptr(TiaDriftReplay) replay = g_new(TiaDriftReplay, 1);
	*replay = (TiaDriftReplay){g_ptr_array_new_with_free_func(drop_answer), json_object()};
	g_ptr_array_set_size(replay->answers, (int)inputs->len);
	for (guint i = 0; i < count; i++)
		if (!collect(workers->pdata[i], replay, error))
			return NULL;
	guint unanswered;
	if (!g_ptr_array_find(replay->answers, NULL, &unanswered))
		return g_steal_pointer(&replay);
	fail_with_log(workers->pdata[unanswered % count], error);
	return NULL;
}

void tia_drift_replay_free(TiaDriftReplay *replay)
{
	g_ptr_array_unref(replay->answers);
	json_decref(replay->imports);
	g_free(replay);
}
