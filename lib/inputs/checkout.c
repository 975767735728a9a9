#include "inputs/checkout.h"

#include "base/strings.h"
#include "git/git.h"

static TiaDigest digest_of_answer(const TiaRepo *repo, const char *const *args)
{
	g_autofree char *answer = tia_git_text(repo->root, args, NULL);
	return tia_digest_string(answer ? answer : "");
}

static TiaDigest digest_of_files(const TiaTree *tree)
{
	TiaDigest sum = 0;
	for (guint i = 0; i < tree->entries->len; i++)
		sum += tia_digest_mix(tia_digest_string(tia_tree_at(tree, i)->path),
				      tia_tree_at(tree, i)->digest);
	return sum;
}

static TiaDigest observe_index(const TiaFiles *files, const char *commit)
{
	if (commit)
		return digest_of_files(files->tree);
	g_autoptr(TiaTree) index = tia_tree_of_index(files->repo, NULL);
	return index ? digest_of_files(index) : TIA_DIGEST_UNKNOWN;
}

static TiaDigest observe_refs(const TiaFiles *files, const char *commit)
{
	const TiaRepo *repo = files->repo;
	g_autofree char *head = commit ? g_strdup(commit) : tia_repo_lookup(repo, "HEAD");
	TiaDigest branch = digest_of_answer(repo, TIA_STRV("symbolic-ref", "-q", "HEAD"));
	TiaDigest refs =
		digest_of_answer(repo, TIA_STRV("for-each-ref", "--format=%(refname) %(objectname)",
						"refs/heads", "refs/remotes", "refs/tags"));
	return tia_digest_mix(tia_digest_mix(tia_digest_string(head ? head : ""), branch), refs);
}

/* A commit is taken as if it were checked out here. Files are facts of their own. */
TiaDigest tia_observe_checkout(const TiaFiles *files, const char *commit, const char *part)
{
	if (g_str_equal(part, "config"))
		return digest_of_answer(files->repo, TIA_STRV("config", "--local", "--list"));
	return g_str_equal(part, "index") ? observe_index(files, commit)
					  : observe_refs(files, commit);
}
