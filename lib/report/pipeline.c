#include "report/pipeline.h"

#include "base/error.h"
#include "base/json.h"
#include "report/yaml.h"
#include "static/jobs.h"

#include <string.h>

#define LARGEST_MATRIX 256

static void print_quoted(FILE *out, const char *before, const char *text, const char *after)
{
	g_autofree char *quoted = tia_yaml_quote(text);
	fprintf(out, "%s%s%s\n", before, quoted, after);
}

static void print_variable(FILE *out, const char *name, const char *value)
{
	g_autoptr(GString) literal = g_string_new(value);
	g_string_replace(literal, "$", "$$", 0);
	fprintf(out, "    %s: ", name);
	print_quoted(out, "", literal->str, "");
}

static const char *directory_of(const TiaCiJob *job)
{
	return job->package && *job->package->dir ? job->package->dir : ".";
}

static void print_job(FILE *out, const TiaCiJob *job)
{
	print_quoted(out, "\n", job->name, ":");
	fputs("  extends: " TIA_GITLAB_TEMPLATE_JOB "\n  variables:\n", out);
	print_variable(out, "TIA_JOB", job->kind);
	print_variable(out, "TIA_PACKAGE", job->package ? job->package->name : "");
	print_variable(out, "TIA_DIRECTORY", directory_of(job));
	print_variable(out, "TIA_REASON", job->reason);
	/*
	 * Under `set -e`, a failure in the middle of `a && b` ends nothing, but one of a subshell
	 * does.
	 */
	g_autofree char *script =
		g_strdup_printf(strpbrk(job->command, "#\n") ? "( %s\n)" : "( %s )", job->command);
	print_quoted(out, "  script:\n    - ", script, "");
}

static void print_pipeline(FILE *out, const GPtrArray *jobs, const char *template_file)
{
	fputs("# Written by git tia ci gitlab. The jobs are inferred from the code, not measured.\n"
	      "\n# Without this, a merge request's child pipeline would have no jobs.\n"
	      "workflow:\n  rules:\n    - when: always\n\n",
	      out);
	if (template_file)
		print_quoted(out, "include:\n  - local: ", template_file, "");
	else
		fputs(TIA_GITLAB_TEMPLATE_JOB ":\n  stage: test\n", out);
	for (guint i = 0; i < jobs->len; i++)
		print_job(out, jobs->pdata[i]);
}

gboolean tia_report_github(FILE *out, const GPtrArray *jobs, GError **error)
{
	if (jobs->len > LARGEST_MATRIX)
		return tia_fail(
			error,
			"%u jobs are needed, and a GitHub matrix holds %d\nhint: 'git tia run "
			"--static' runs the affected tests in one job",
			jobs->len, LARGEST_MATRIX);
	json_t *entries = json_array();
	for (guint i = 0; i < jobs->len; i++) {
		const TiaCiJob *job = jobs->pdata[i];
		json_array_append_new(entries,
				      json_pack("{ss ss ss so so so ss}", "name", job->name, "job",
						job->kind, "package",
						job->package ? job->package->name : "", "directory",
						tia_json_string(directory_of(job)), "command",
						tia_json_string(job->command), "reason",
						tia_json_string(job->reason), "basis", "inferred"));
	}
	g_autoptr(json_t) matrix = json_pack("{so}", "include", entries);
	json_dumpf(matrix, out, JSON_COMPACT | JSON_ENSURE_ASCII);
	fputc('\n', out);
	return TRUE;
}

gboolean tia_report_gitlab(FILE *out, const TiaSnapshot *snapshot, const GPtrArray *jobs,
			   GError **error)
{
	const char *chosen =
		tia_config_get(snapshot->project->repo->config, "tia.citemplate", NULL);
	const char *file = chosen ? chosen + strspn(chosen, "/") : TIA_GITLAB_TEMPLATE_FILE;
	gboolean exists = tia_tree_find(snapshot->tree, file) != NULL;
	if (!exists && chosen)
		return tia_fail(
			error,
			"tia.ciTemplate names '%s', which is not committed\nhint: 'git tia ci "
			"init gitlab --template' prints one",
			chosen);
	if (!exists)
		tia_notice(
			"there is no %s, so the jobs get no image and no set-up\nhint: 'git tia ci "
			"init gitlab --template' prints one",
			file);
	print_pipeline(out, jobs, exists ? file : NULL);
	return TRUE;
}
