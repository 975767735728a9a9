#include "run/schedule.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"
#include "static/ci.h"

#include <string.h>

#define HEADS "refs/heads/"

static gboolean parse_age(const char *text, gint64 *seconds, GError **error)
{
	static const char units[] = "smhdw";
	static const gint64 lengths[] = {1, 60, 3600, 86400, 7 * 86400};
	gsize digits = strspn(text, "0123456789");
	const char *unit = strchr(units, text[digits] ? text[digits] : 'd');
	if (!digits || !unit || (text[digits] && text[digits + 1]))
		return tia_fail(
			error,
			"bad value '%s' for tia.maxAge\nhint: use a number and one of s, m, "
			"h, d and w, as in 7d",
			text);
	*seconds =
		(gint64)MIN(g_ascii_strtoull(text, NULL, 10), G_MAXINT32) * lengths[unit - units];
	return TRUE;
}

static const char *const *full_branches(const TiaProject *project)
{
	return tia_config_get_all(project->repo->config, "tia.fullbranch");
}

gboolean tia_schedule_apply(const TiaProject *project, const TiaMap *map, const char *branch,
			    TiaPlan *plan, GError **error)
{
	if (branch && tia_is_full_branch(project->repo, branch))
		tia_plan_select_all(plan, tia_cause_new(plan->causes, NULL, NULL, 0,
							"tia.fullBranch names %s", branch));
	const char *age = tia_config_get(project->repo->config, "tia.maxage", NULL);
	gint64 seconds = 0;
	if (age && !parse_age(age, &seconds, error))
		return FALSE;
	if (age && map && map->full_run_time <= g_get_real_time() / G_USEC_PER_SEC - seconds)
		tia_plan_select_all(
			plan, tia_cause_new(plan->causes, NULL, NULL, 0,
					    "no full run within tia.maxAge, which is %s", age));
	return TRUE;
}

static char *current_branch(const TiaRepo *repo)
{
	g_autofree char *head =
		tia_git_text(repo->root, TIA_STRV("symbolic-ref", "-q", "HEAD"), NULL);
	const char *ref = head ? head : g_getenv("GITHUB_REF");
	if (ref)
		return g_str_has_prefix(ref, HEADS) ? g_strdup(ref + strlen(HEADS)) : NULL;
	return g_strdup(g_getenv("CI_COMMIT_BRANCH"));
}

gboolean tia_schedule_apply_here(const TiaSelection *selection, GError **error)
{
	const TiaProject *project = selection->snapshot->project;
	g_autofree char *branch = *full_branches(project) ? current_branch(project->repo) : NULL;
	return tia_schedule_apply(project, selection->evidence->map, branch, selection->plan,
				  error);
}
