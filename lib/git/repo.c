#include "git/repo.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/colour.h"
#include "git/git.h"
#include "git/key.h"

#include <git2.h>
#include <string.h>

/* git is run from the root, where a hook's relative paths might mean something else. */
static void pin_location_variables(const TiaRepo *repo)
{
	if (g_getenv("GIT_DIR")) {
		g_setenv("GIT_DIR", repo->git_dir, TRUE);
		g_setenv("GIT_WORK_TREE", repo->root, TRUE);
	}
}

TiaRepo *tia_repo_open(GError **error)
{
	return tia_repo_open_asking((const char *const[]){NULL}, error);
}

/* git gives the ids up to the first name that it does not know. */
static GHashTable *read_answers(const char *const *names, char **ids)
{
	GHashTable *answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	for (; *names && *ids; names++, ids++)
		g_hash_table_insert(answers, g_strdup(*names), g_strdup(*ids));
	return answers;
}

TiaRepo *tia_repo_open_asking(const char *const *names, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_add_many(builder, "rev-parse", "--path-format=absolute", "--show-toplevel",
				"--git-dir", "--git-common-dir", "--show-prefix",
				"--show-object-format", "--revs-only", NULL);
	g_strv_builder_addv(builder, (const char **)names);
	g_auto(GStrv) question = g_strv_builder_end(builder);
	g_autofree char *answer = tia_git_text(".", (const char *const *)question, error);
	if (!answer)
		return NULL;
	g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
	if (g_strv_length(lines) < 5 || !g_strv_contains(TIA_STRV("sha1", "sha256"), lines[4]) ||
	    (lines[5] && strlen(lines[5]) < GIT_OID_HEXSZ)) {
		tia_fail(error, "cannot work in a repository whose path holds a line break");
		return NULL;
	}

	g_autoptr(TiaRepo) repo = g_new0(TiaRepo, 1);
	repo->root = g_strdup(lines[0]);
	repo->git_dir = g_strdup(lines[1]);
	repo->common_dir = g_strdup(lines[2]);
	repo->sha256 = !g_str_equal(lines[4], "sha1");
	repo->prefix = g_strdup(lines[3]);
	repo->answers = read_answers(names, lines + 5);
	pin_location_variables(repo);
	repo->config = tia_config_load(repo->root, error);
	if (!repo->config)
		return NULL;
	tia_colour_follow(repo->config);
	return g_steal_pointer(&repo);
}

void tia_repo_free(TiaRepo *repo)
{
	g_clear_pointer(&repo->objects, git_repository_free);
	g_clear_pointer(&repo->key, tia_key_free);
	g_clear_pointer(&repo->config, tia_config_free);
	g_clear_pointer(&repo->answers, g_hash_table_unref);
	g_free(repo->root);
	g_free(repo->prefix);
	g_free(repo->git_dir);
	g_free(repo->common_dir);
	g_free(repo);
}

const TiaKey *tia_repo_key(TiaRepo *repo)
{
	if (!repo->key)
		repo->key = tia_key_load(repo->config, repo->common_dir);
	return repo->key;
}

char *tia_repo_lookup(const TiaRepo *repo, const char *name)
{
	char *id = repo->answers ? g_strdup(g_hash_table_lookup(repo->answers, name)) : NULL;
	if (id && g_hash_table_remove(repo->answers, name))
		return id;
	return tia_git_text(repo->root,
			    TIA_STRV("rev-parse", "-q", "--verify", "--end-of-options", name),
			    NULL);
}

char *tia_repo_commit(const TiaRepo *repo, const char *revision, GError **error)
{
	g_autofree char *peeled = g_strconcat(revision, "^{commit}", NULL);
	char *commit = tia_repo_lookup(repo, peeled);
	if (commit)
		return commit;
	if (g_str_equal(revision, "HEAD"))
		tia_fail(error, "this branch has no commit yet\n"
				"hint: maps are kept on commits; make one with 'git commit'");
	else
		tia_fail(error, "unknown revision '%s'", revision);
	return NULL;
}

static gboolean first_parent(const TiaRepo *repo, const char *commit, char **parent, GError **error)
{
	/* rev-parse would pass off the edge of a shallow clone as a root commit. */
	g_autofree char *object =
		tia_git_text(repo->root, TIA_STRV("cat-file", "commit", commit), error);
	if (!object)
		return FALSE;
	const char *second_line = strchr(object, '\n');
	if (!second_line || !g_str_has_prefix(second_line, "\nparent "))
		return TRUE;
	g_autofree char *id = g_strndup(second_line + strlen("\nparent "), strlen(commit));
	*parent = tia_repo_commit(repo, id, NULL);
	return *parent || tia_fail(error,
				   "the parent of %.7s is not in this shallow clone\n"
				   "hint: get it with 'git fetch --deepen=1'",
				   commit);
}

gboolean tia_repo_range(const TiaRepo *repo, const char *range, char **from, char **to,
			GError **error)
{
	*from = *to = NULL;
	const char *dots = strstr(range, "..");
	if (!dots) {
		*to = tia_repo_commit(repo, range, error);
		return *to && first_parent(repo, *to, from, error);
	}
	gboolean from_merge_base = dots[2] == '.';
	g_autofree char *left_name = g_strndup(range, dots - range);
	const char *right_name = dots + 2 + from_merge_base;
	g_autofree char *left = tia_repo_commit(repo, *left_name ? left_name : "HEAD", error);
	if (!left || !(*to = tia_repo_commit(repo, *right_name ? right_name : "HEAD", error)))
		return FALSE;
	*from = from_merge_base ? tia_git_text(repo->root, TIA_STRV("merge-base", left, *to), NULL)
				: g_steal_pointer(&left);
	return *from || tia_fail(error, "the ends of '%s' have no merge base", range);
}

char *tia_repo_relative(const TiaRepo *repo, const char *typed)
{
	g_autofree char *here = g_build_filename(repo->root, repo->prefix, NULL);
	g_autofree char *absolute = g_canonicalize_filename(typed, here);
	return g_strdup(tia_path_below(repo->root, absolute));
}
