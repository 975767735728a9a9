#include "git/objects.h"

#include "base/error.h"
#include "base/strings.h"
#include "git/git.h"

#include <errno.h>
#include <git2.h>

#define MAX_BLOB_BYTES (512U << 20)

gboolean tia_objects_fail(GError **error, const char *doing)
{
	/* libgit2 has no message if the disk fills in the middle of an object. */
	const char *system = g_strerror(errno);
	const git_error *last = git_error_last();
	return tia_fail(error, "cannot %s: %s", doing,
			last && last->klass ? last->message : system);
}

git_repository *tia_objects_open(TiaRepo *repo, GError **error)
{
	if (repo->objects)
		return repo->objects;
	git_libgit2_init();
	g_autofree char *dir = g_build_filename(repo->common_dir, "objects", NULL);
	git_odb *odb = NULL;
	if (git_odb_open(&odb, dir) < 0 || git_repository_wrap_odb(&repo->objects, odb) < 0)
		tia_objects_fail(error, "open the object database");
	git_odb_free(odb);
	return repo->objects;
}

/* A blob of gigabytes can arrive as a few kilobytes. */
static gboolean is_too_large(git_repository *objects, const git_oid *oid)
{
	git_odb *odb = NULL;
	size_t size = 0;
	git_object_t type;
	if (git_repository_odb(&odb, objects) == 0)
		git_odb_read_header(&size, &type, odb, oid);
	git_odb_free(odb);
	return size > MAX_BLOB_BYTES;
}

GBytes *tia_objects_read_blob(TiaRepo *repo, const char *id, GError **error)
{
	git_repository *objects = tia_objects_open(repo, error);
	if (!objects)
		return NULL;
	git_oid oid;
	git_blob *blob;
	gboolean is_id = git_oid_fromstr(&oid, id) == 0;
	if (is_id && is_too_large(objects, &oid)) {
		g_set_error(error, TIA_ERROR, TIA_ERROR_DAMAGED,
			    "the blob %.7s is larger than 512 MiB", id);
		return NULL;
	}
	if (is_id && git_blob_lookup(&blob, objects, &oid) == 0) {
		GBytes *content = g_bytes_new(git_blob_rawcontent(blob), git_blob_rawsize(blob));
		git_blob_free(blob);
		return content;
	}
	GString *fetched = tia_git(repo->root, TIA_STRV("cat-file", "blob", id), NULL, error);
	return fetched ? g_string_free_to_bytes(fetched) : NULL;
}
