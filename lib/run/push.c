#include "run/push.h"

#include "base/error.h"
#include "base/path.h"
#include "base/strings.h"
#include "git/git.h"
#include "share/old-notes.h"
#include "share/refs.h"

#include <string.h>
#include <unistd.h>

#define HEADS "refs/heads/"
#define TAGS "refs/tags/"

enum {
	LOCAL_REF,
	LOCAL_ID,
	REMOTE_REF,
	REMOTE_ID
};

static void tip_free(gpointer data)
{
	TiaPushedTip *tip = data;
	g_free(tip->commit);
	g_free(tip->name);
	g_free(tip->replaced);
	g_ptr_array_unref(tip->branches);
	g_free(tip);
}

static gboolean is_zero(const char *id)
{
	return !id[strspn(id, "0")];
}

/* The option with which rev-list names the remote's branches, as they were last fetched. */
static char *remote_branches(const TiaPush *push)
{
	return g_strconcat("--remotes", push->remote ? "=" : "", push->remote, NULL);
}

static gboolean is_on_remote(const TiaPush *push, const char *commit)
{
	g_autofree char *known = remote_branches(push);
	g_autofree char *news = tia_git_text(
		push->repo->root, TIA_STRV("rev-list", "-n", "1", commit, "--not", known), NULL);
	return news && !*news;
}

static TiaPushedTip *tip_for(TiaPush *push, const char *commit, char **fields)
{
	for (guint i = 0; i < push->tips->len; i++)
		if (g_str_equal(((TiaPushedTip *)push->tips->pdata[i])->commit, commit))
			return push->tips->pdata[i];
	const char *ref = fields[REMOTE_REF];
	const char *name = tia_path_below("refs/heads", ref);
	TiaPushedTip *tip = g_new(TiaPushedTip, 1);
	*tip = (TiaPushedTip){g_strdup(commit), g_strdup(name ? name : ref),
			      is_zero(fields[REMOTE_ID]) ? NULL : g_strdup(fields[REMOTE_ID]),
			      g_ptr_array_new_null_terminated(1, g_free, TRUE)};
	g_ptr_array_add(push->tips, tip);
	return tip;
}

static gboolean add_ref(TiaPush *push, char **fields, GError **error)
{
	const char *ref = fields[REMOTE_REF];
	gboolean is_notes = g_str_has_prefix(ref, "refs/notes/tia");
	push->carries_notes |= is_notes;
	if ((is_notes || g_str_has_prefix(ref, TIA_SIDE_REFS)) && !is_zero(fields[LOCAL_ID]) &&
	    tia_notes_are_old(push->repo, ref, fields[LOCAL_ID]))
		return tia_fail(
			error,
			"%s holds notes of git tia 0.1.0, from which secrets can be guessed\n"
			"hint: 'git tia push' rewrites them, and pushes the result",
			ref);
	if (is_zero(fields[LOCAL_ID]) || g_str_has_prefix(ref, "refs/notes/") ||
	    g_str_has_prefix(ref, TIA_SIDE_REFS))
		return TRUE;
	gboolean is_branch = g_str_has_prefix(ref, HEADS);
	/* Any ref but a branch may name a tree or a blob. */
	g_autofree char *commit =
		tia_repo_commit(push->repo, fields[LOCAL_ID], is_branch ? error : NULL);
	if (!commit || (g_str_has_prefix(ref, TAGS) && is_on_remote(push, commit)))
		return commit || !is_branch;
	TiaPushedTip *tip = tip_for(push, commit, fields);
	if (is_branch)
		g_ptr_array_add(tip->branches, g_strdup(ref + strlen(HEADS)));
	return TRUE;
}

TiaPush *tia_push_parse(const TiaRepo *repo, const char *remote, const char *input, GError **error)
{
	g_autoptr(TiaPush) push = g_new(TiaPush, 1);
	*push = (TiaPush){repo, g_strdup(remote), g_ptr_array_new_with_free_func(tip_free), FALSE};
	g_auto(GStrv) lines = g_strsplit_set(input, "\r\n", -1);
	for (char **line = lines; *line; line++) {
		/* The local ref is as the user typed it, as in "main@{1 day ago}". */
		g_auto(GStrv) words = g_strsplit(*line, " ", -1);
		guint count = g_strv_length(words);
		char **fields = count > REMOTE_ID ? words + count - REMOTE_ID - 1 : NULL;
		if (count && (!fields || !g_str_has_prefix(fields[REMOTE_REF], "refs/") ||
			      fields[REMOTE_ID][strspn(fields[REMOTE_ID], "0123456789abcdef")])) {
			tia_fail(error, "'%s' is not what git gives a pre-push hook", *line);
			return NULL;
		}
		if (fields && !add_ref(push, fields, error))
			return NULL;
	}
	return g_steal_pointer(&push);
}

void tia_push_free(TiaPush *push)
{
	g_ptr_array_unref(push->tips);
	g_free(push->remote);
	g_free(push);
}

static char *base_of(const TiaPush *push, const TiaPushedTip *tip)
{
	const char *root = push->repo->root;
	g_autofree char *is_ancestor =
		tip->replaced ? tia_git_text(root,
					     TIA_STRV("merge-base", "--is-ancestor", tip->replaced,
						      tip->commit),
					     NULL)
			      : NULL;
	if (is_ancestor)
		return g_strdup(tip->replaced);
	g_autofree char *known = remote_branches(push);
	g_autofree char *listing =
		tia_git_text(root,
			     TIA_STRV("rev-list", "--topo-order", "--boundary", "--ignore-missing",
				      tip->commit, "--not", known, tip->replaced),
			     NULL);
	if (!listing || !*listing)
		return g_strdup(tip->commit);
	/* Of several boundary commits, the base is the one that has the others as ancestors. */
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, "merge-base", "--independent", NULL);
	g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
	for (char **line = lines; *line; line++)
		if (**line == '-')
			g_strv_builder_add(words, *line + 1);
	g_auto(GStrv) args = g_strv_builder_end(words);
	g_autofree char *bases =
		args[2] ? tia_git_text(root, (const char *const *)args, NULL) : NULL;
	if (bases)
		return g_strndup(bases, strcspn(bases, "\n"));
	return lines[1] ? g_strdup(lines[g_strv_length(lines) - 1]) : NULL;
}

char *tia_push_range(const TiaPush *push, const TiaPushedTip *tip)
{
	g_autofree char *base = base_of(push, tip);
	if (!base)
		return g_strdup(tip->commit);
	return g_str_equal(base, tip->commit) ? NULL : g_strconcat(base, "..", tip->commit, NULL);
}

GStrv tia_push_refactorings(const TiaPush *push, GError **error)
{
	g_autoptr(GString) ends = g_string_new(NULL);
	for (guint i = 0; i < push->tips->len; i++) {
		const TiaPushedTip *tip = push->tips->pdata[i];
		g_string_append_printf(ends, "%s\n", tip->commit);
		if (tip->replaced)
			g_string_append_printf(ends, "^%s\n", tip->replaced);
	}
	g_autofree char *known = remote_branches(push);
	g_autoptr(GString) log = tia_git(
		push->repo->root,
		TIA_STRV("rev-list", "--reverse", "--min-parents=1", "--no-commit-header",
			 "--format=%H %(trailers:key=Refactor,valueonly,unfold,separator=%x20)",
			 "--ignore-missing", "--stdin", "--not", known),
		ends, error);
	if (!log)
		return NULL;
	g_autoptr(GStrvBuilder) commits = g_strv_builder_new();
	g_auto(GStrv) lines = g_strsplit(g_string_ascii_down(log)->str, "\n", -1);
	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", -1);
		if (g_strv_contains((const char *const *)words, "true"))
			g_strv_builder_add(commits, words[0]);
	}
	return g_strv_builder_end(commits);
}

/* The line of `ps` for a process: its id, its parent's, and the words of its command. */
static GStrv find_process(char **listing, const char *pid)
{
	for (; *listing; listing++) {
		g_auto(GStrv) words = g_regex_split_simple(" +", g_strchug(*listing), 0, 0);
		if (g_strv_length(words) > 2 && g_str_equal(words[0], pid))
			return g_steal_pointer(&words);
	}
	return NULL;
}

/* What follows "push" in a command line of git; else NULL. */
static char **push_arguments(char **words)
{
	for (gboolean is_git = FALSE; *words; words++) {
		if (is_git && g_str_equal(*words, "push"))
			return words + 1;
		is_git |= g_str_equal(tia_path_name(*words), "git");
	}
	return NULL;
}

static gboolean asks_for_dry_run(char **words)
{
	for (; *words; words++)
		if (g_regex_match_simple("^(--dr[yrun-]*|-[46dfquv]*n.*)$", *words, 0, 0))
			return TRUE;
	return FALSE;
}

gboolean tia_push_is_dry(void)
{
	char *argv[] = {"ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "args=", NULL};
	/* ps cuts its lines to this width. */
	g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "COLUMNS", "32767", TRUE);
	g_autofree char *output = NULL;
	if (!g_spawn_sync(NULL, argv, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
			  NULL, NULL, &output, NULL, NULL, NULL))
		return FALSE;
	g_autofree char *text = g_utf8_make_valid(output, -1);
	g_auto(GStrv) listing = g_strsplit(text, "\n", -1);
	g_autofree char *pid = g_strdup_printf("%ld", (long)getppid());
	for (;;) {
		g_auto(GStrv) process = find_process(listing, pid);
		if (!process || g_str_equal(process[1], pid))
			return FALSE;
		char **arguments = push_arguments(process + 2);
		if (arguments)
			return asks_for_dry_run(arguments);
		g_free(pid);
		pid = g_strdup(process[1]);
	}
}
