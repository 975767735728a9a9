#include "drift/settings.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"

/* A number that an option gives, or else a setting. */
typedef struct {
	const char *option;
	const char *key;
	double fallback, least, most;
	gboolean is_whole;
} Number;

static const Number cap_number = {"--cap", "tia.drift.cap", 150, 1, 1e6, TRUE};
static const Number timeout_number = {"--timeout", "tia.drift.timeout", 5, 0.01, 86400, FALSE};
static const Number relative_number = {"--tolerance", "tia.drift.tolerance", 0, 0, 1, FALSE};
static const Number absolute_number = {
	"--abs-tolerance", "tia.drift.abstolerance", 0, 0, 1e300, FALSE};

static gboolean read_number(const TiaProject *project, const Number *number, const char *typed,
			    double *value, GError **error)
{
	const char *text = typed ? typed : tia_config_get(project->repo->config, number->key, NULL);
	char *end = NULL;
	*value = text ? g_ascii_strtod(text, &end) : number->fallback;
	if (!text || (*text && !*end && *value >= number->least && *value <= number->most &&
		      (!number->is_whole || *value == (guint)*value)))
		return TRUE;
	g_set_error(error, TIA_ERROR, typed ? TIA_ERROR_USAGE : TIA_ERROR_FAILED,
		    "bad value '%s' for %s\nhint: give a %snumber from %.15g to %.15g", text,
		    typed ? number->option : number->key, number->is_whole ? "whole " : "",
		    number->least, number->most);
	return FALSE;
}

static gboolean read_jobs(const TiaProject *project, const char *typed, guint *jobs, GError **error)
{
	const Number number = {"--jobs", "tia.drift.jobs", g_get_num_processors(), 1, 1024, TRUE};
	double value;
	if (!read_number(project, &number, typed, &value, error))
		return FALSE;
	*jobs = (guint)value;
	return TRUE;
}

/* This asks git itself, since a committed .gittia must not decide it for whoever clones. */
static gboolean read_unconfined(const TiaRepo *repo, gboolean *is_unconfined, GError **error)
{
	g_autofree char *setting = tia_git_text(repo->root,
						TIA_STRV("config", "--type=bool", "--default=false",
							 "--get", "tia.drift.unconfined"),
						error);
	*is_unconfined |= g_strcmp0(setting, "true") == 0;
	if (*is_unconfined)
		tia_notice("the replay is unconfined: it can change real files and reach real "
			   "servers");
	return setting != NULL;
}

/* The option counts from the current directory, and the setting from the root. */
char *tia_drift_subdir(const TiaRepo *repo, const char *typed, GError **error)
{
	const char *text = typed ? typed : tia_config_get(repo->config, "tia.drift.subdir", ".");
	g_autofree char *from_root = g_canonicalize_filename(text, repo->root);
	char *subdir = tia_repo_relative(repo, typed ? typed : from_root);
	if (!subdir)
		tia_fail(error, "'%s' is outside the repository", text);
	return subdir;
}

gboolean tia_drift_configure_capture(const TiaProject *project, const TiaDriftTyped *typed,
				     TiaDriftCaptureOptions *options, GError **error)
{
	if (!options->scope.packages)
		options->scope.packages =
			tia_config_get_all(project->repo->config, "tia.drift.package");
	double cap;
	if (!read_number(project, &cap_number, typed->cap, &cap, error))
		return FALSE;
	options->cap = (guint)cap;
	return read_number(project, &timeout_number, typed->timeout, &options->timeout, error) &&
	       read_jobs(project, typed->jobs, &options->jobs, error) &&
	       read_unconfined(project->repo, &options->is_unconfined, error);
}

gboolean tia_drift_configure_check(const TiaProject *project, const TiaDriftTyped *typed,
				   TiaDriftCheckOptions *options, GError **error)
{
	TiaDriftTolerance *tolerance = &options->tolerance;
	return read_number(project, &relative_number, typed->tolerance, &tolerance->relative,
			   error) &&
	       read_number(project, &absolute_number, typed->abs_tolerance, &tolerance->absolute,
			   error) &&
	       read_number(project, &timeout_number, typed->timeout, &options->timeout, error) &&
	       read_jobs(project, typed->jobs, &options->jobs, error) &&
	       read_unconfined(project->repo, &options->is_unconfined, error);
}
