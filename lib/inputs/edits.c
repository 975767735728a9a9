/* Finds installed files that were edited in place. Most cost just one stat(). */

#include "inputs/edits.h"

#include "base/json.h"
#include "base/time.h"
#include "git/key.h"
#include "inputs/files.h"
#include "inputs/packages.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHA256_PREFIX "sha256="

/* A file that may have been edited, so that its content has to be read. */
typedef struct {
	char *path;	   /* below the directory of packages */
	char *checksum;	   /* as RECORD has it, or NULL */
	gboolean is_newer; /* than its installation, and so the user's own work */
} Candidate;

typedef struct {
	const char *dir;
	const char *prefix;    /* of the environment */
	int descriptor;	       /* of `dir` */
	struct stat installed; /* of the distribution's metadata, a directory */
	GArray *candidates;
	TiaDigest stamp; /* changes whenever any of them does */
} Scan;

/* The clock that stamps files is coarse, so one that seems as old may be newer. */
static gboolean is_since(struct timespec time, struct timespec other)
{
	return tia_micros(time) >= tia_micros(other);
}

static void candidate_clear(gpointer data)
{
	Candidate *candidate = data;
	g_free(candidate->path);
	g_free(candidate->checksum);
}

static void add_candidate(Scan *scan, const char *path, const char *checksum,
			  const struct stat *info)
{
	Candidate candidate = {g_strdup(path), g_strdup(checksum),
			       is_since(info->st_mtim, scan->installed.st_mtim)};
	g_array_append_val(scan->candidates, candidate);
	scan->stamp = (scan->stamp * 31 + g_str_hash(path)) * 31 + info->st_ino;
	scan->stamp = (scan->stamp * 31 + info->st_size) * 31 + tia_micros(info->st_ctim);
}

/* A line is PATH,CHECKSUM,SIZE, with the path in quotes if it has a comma. */
static void scan_line(Scan *scan, char *line)
{
	char *size = strrchr(line, ',');
	if (size)
		*size++ = '\0';
	char *checksum = size ? strrchr(line, ',') : NULL;
	if (!checksum)
		return;
	checksum[*line == '"' ? -1 : 0] = '\0';
	const char *path = line + (*line == '"');
	if (g_str_has_suffix(path, ".pyc") || g_str_has_suffix(path, ".pth"))
		return;
	struct stat info = {0};
	gboolean is_there = fstatat(scan->descriptor, path, &info, 0) == 0;
	gboolean is_listed = g_str_has_prefix(++checksum, SHA256_PREFIX);
	/* Packagers patch extensions after they have written RECORD, and hard links touch them. */
	gboolean was_touched =
		is_since(info.st_mtim, scan->installed.st_mtim) ||
		(is_since(info.st_ctim, scan->installed.st_ctim) && !strstr(path, ".so"));
	if (!is_there || !is_listed || was_touched ||
	    g_ascii_strtoll(size, NULL, 10) != info.st_size)
		add_candidate(scan, path, is_listed ? checksum + strlen(SHA256_PREFIX) : NULL,
			      &info);
}

static gboolean scan_record(Scan *scan, const char *metadata, const char *name)
{
	g_autofree char *record = g_build_filename(metadata, "RECORD", NULL);
	g_autofree char *text = NULL;
	if (!g_file_get_contents(record, &text, NULL, NULL) || !*text)
		return FALSE;
	gsize length = strlen(name);
	char *rest = NULL;
	for (char *line = strtok_r(text, "\r\n", &rest); line;
	     line = strtok_r(NULL, "\r\n", &rest)) {
		const char *path = line + (*line == '"');
		if (strncmp(path, name, length) == 0 && strchr("/.", path[length]))
			scan_line(scan, line);
	}
	return TRUE;
}

static void scan_tree(Scan *scan, const char *top)
{
	g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(queue, g_strdup(top));
	for (guint i = 0; i < queue->len; i++) {
		const char *path = queue->pdata[i];
		struct stat info;
		if (fstatat(scan->descriptor, path, &info, i ? AT_SYMLINK_NOFOLLOW : 0) < 0)
			continue;
		if (!S_ISDIR(info.st_mode)) {
			add_candidate(scan, path, NULL, &info);
			continue;
		}
		g_autofree char *absolute = g_build_filename(scan->dir, path, NULL);
		g_autoptr(GDir) listing = g_dir_open(absolute, 0, NULL);
		for (const char *entry; listing && (entry = g_dir_read_name(listing));)
			if (!tia_is_bookkeeping(entry))
				g_ptr_array_add(queue, g_build_filename(path, entry, NULL));
	}
}

static gboolean has_checksum(const GString *content, const char *wanted)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	g_checksum_update(checksum, (const guchar *)content->str, (gssize)content->len);
	guint8 hash[32];
	g_checksum_get_digest(checksum, hash, &(gsize){sizeof hash});
	/* RECORD has the form for URLs, without padding. */
	g_autofree char *text = g_base64_encode(hash, sizeof hash);
	*strchr(g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'), '=') = '\0';
	return g_str_equal(text, wanted);
}

/* Digests of the files that RECORD does not vouch for. */
typedef struct {
	TiaDigest packaged;
	TiaDigest edited; /* by the user, and so private */
} Content;

static GString *read_file(const char *dir, const char *path)
{
	g_autofree char *file = g_build_filename(dir, path, NULL);
	g_autofree char *data = NULL;
	gsize length = 0;
	if (g_file_test(file, G_FILE_TEST_IS_REGULAR))
		g_file_get_contents(file, &data, &length, NULL);
	return g_string_new_len(data, (gssize)length);
}

static Content read_content(const Scan *scan)
{
	Content content = {0};
	for (guint i = 0; i < scan->candidates->len; i++) {
		const Candidate *candidate = &g_array_index(scan->candidates, Candidate, i);
		g_autoptr(GString) file = read_file(scan->dir, candidate->path);
		if (candidate->checksum && has_checksum(file, candidate->checksum))
			continue;
		/* conda writes the environment's path into some files as it installs them. */
		gboolean is_relocated = strlen(scan->prefix) > strlen("/usr") &&
					g_string_replace(file, scan->prefix, "\n", 0);
		gboolean is_edited = candidate->checksum && candidate->is_newer && !is_relocated;
		*(is_edited ? &content.edited : &content.packaged) += tia_digest_mix(
			tia_digest_string(candidate->path), tia_digest_bytes(file->str, file->len));
	}
	return content;
}

static Content content_of(TiaDatabase *database, const Scan *scan, const char *key)
{
	g_autoptr(sqlite3_stmt) row = tia_database_query(
		database, "SELECT packaged, edited FROM installed WHERE package = ? AND stamp = ?",
		"ti", key, (gint64)scan->stamp);
	if (tia_database_next(database, row))
		return (Content){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
	Content content = read_content(scan);
	tia_database_run(database, "REPLACE INTO installed VALUES (?, ?, ?, ?)", "tiii", key,
			 (gint64)scan->stamp, (gint64)content.packaged, (gint64)content.edited);
	return content;
}

static TiaDigest digest_of_distribution(TiaProject *project, const char *prefix,
					const char *metadata, const char *name)
{
	g_autofree char *dir = g_path_get_dirname(metadata);
	g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
	g_array_set_clear_func(candidates, candidate_clear);
	Scan scan = {.dir = dir, .prefix = prefix, .candidates = candidates};
	if (stat(metadata, &scan.installed) < 0 ||
	    (scan.descriptor = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
		return TIA_DIGEST_ABSENT;
	g_autofree char *module = g_strconcat(name, ".py", NULL);
	if (!scan_record(&scan, metadata, name)) {
		scan_tree(&scan, name);
		scan_tree(&scan, module);
	}
	close(scan.descriptor);
	if (!candidates->len)
		return TIA_DIGEST_ABSENT;
	g_autofree char *key = g_build_filename(metadata, name, NULL);
	Content content = content_of(project->database, &scan, key);
	return content.packaged +
	       (content.edited ? tia_key_digest(tia_repo_key(project->repo), name, content.edited)
			       : 0);
}

TiaDigest tia_edits_digest(TiaProject *project, const TiaInterpreter *interpreter, const char *name)
{
	const json_t *owners = tia_packages_owners(interpreter->packages, name);
	const char *prefix = tia_json_text(json_object_get(interpreter->answer, "prefix"));
	TiaDigest sum = 0;
	for (gsize i = 0; i < json_array_size(owners); i++)
		sum += digest_of_distribution(project, prefix,
					      tia_json_text(json_array_get(owners, i)), name);
	return sum ? tia_digest_mix(sum, 0) : TIA_DIGEST_ABSENT;
}
