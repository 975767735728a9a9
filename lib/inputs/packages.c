#include "inputs/packages.h"

#include "base/path.h"
#include "base/strings.h"
#include "map/fact.h"

#include <string.h>
#include <sys/stat.h>

#define PLUGINS " plugins"
#define ENTRY_POINTS "entry_points.txt"

typedef struct {
	json_t *digests; /* name -> digest */
	json_t *loose;	 /* these two are sets of names */
	json_t *copies;
	json_t *owners; /* name -> the paths of the metadata of the distributions that provide it */
	GHashTable *owned; /* name -> TiaDigest, for the directory at hand */
	const char *root;
} Inventory;

static gboolean is_metadata(const char *name)
{
	return g_str_has_suffix(name, ".dist-info") || g_str_has_suffix(name, ".egg-info");
}

static char *text_of(const char *dir, const char *name)
{
	g_autofree char *path = g_build_filename(dir, name, NULL);
	char *text = NULL;
	return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* A sum, so that the order of a directory's entries does not matter. */
static void add(Inventory *inventory, const char *name, gsize length, TiaDigest digest)
{
	g_autofree char *key = g_strndup(name, length);
	TiaDigest *sum = g_hash_table_lookup(inventory->owned, key);
	if (!sum)
		g_hash_table_insert(inventory->owned, g_steal_pointer(&key),
				    sum = g_new0(TiaDigest, 1));
	*sum += digest;
}

static gboolean is_copy_of_project(const Inventory *inventory, const char *metadata)
{
	g_autofree char *text = text_of(metadata, "direct_url.json");
	g_autoptr(json_t) origin = json_loads(text, 0, NULL);
	const json_t *directory = json_object_get(origin, "dir_info");
	g_autofree char *source =
		g_filename_from_uri(tia_json_text(json_object_get(origin, "url")), NULL, NULL);
	return directory && source && !json_is_true(json_object_get(directory, "editable")) &&
	       tia_path_below(inventory->root, source);
}

static void add_owner(Inventory *inventory, const char *name, gsize length, const char *metadata)
{
	json_t *owners = json_object_getn(inventory->owners, name, length);
	if (!owners &&
	    json_object_setn_new(inventory->owners, name, length, owners = json_array()) < 0)
		return;
	if (!g_str_equal(tia_json_text(json_array_get(owners, json_array_size(owners) - 1)),
			 metadata))
		json_array_append_new(owners, tia_json_string(metadata));
}

static void add_distribution(Inventory *inventory, const char *dir, const char *entry)
{
	g_autofree char *metadata = g_build_filename(dir, entry, NULL);
	g_autofree char *about =
		text_of(metadata, g_str_has_suffix(entry, ".egg-info") ? "PKG-INFO" : "METADATA");
	g_autofree char *entry_points = text_of(metadata, "entry_points.txt");
	g_autofree char *name = g_ascii_strdown(
		entry, (gssize)MIN(strcspn(entry, "-"), (gsize)(strrchr(entry, '.') - entry)));
	/* git tia's own plugin is not loaded under the recorder. */
	if (g_str_equal(name, "git_tia"))
		return;
	TiaDigest release = tia_digest_mix(
		tia_digest_string(entry),
		tia_digest_mix(tia_digest_string(about), tia_digest_string(entry_points)));
	g_autofree char *key = g_strconcat(name, ".dist-info", NULL);
	add(inventory, key, strlen(key), release);
	if (*entry_points)
		add(inventory, ENTRY_POINTS, strlen(ENTRY_POINTS), tia_digest_string(entry_points));
	if (strstr(entry_points, "[pytest11]"))
		add(inventory, PLUGINS, strlen(PLUGINS),
		    tia_digest_mix(tia_digest_string(name), tia_digest_string(entry_points)));

	/* Some packagers leave out RECORD, and some build tools top_level.txt. */
	g_autofree char *record = text_of(metadata, "RECORD");
	g_autofree char *top_level = text_of(metadata, "top_level.txt");
	const char *contents = *record ? record : *top_level ? top_level : name;
	gboolean is_copy = is_copy_of_project(inventory, metadata);
	g_auto(GStrv) lines = g_strsplit_set(contents, "\r\n", -1);
	for (char **line = lines; *line; line++) {
		gsize length = strcspn(*line, "/.,-");
		if (!length || (*line)[length] == '-' || strstr(*line, ".pyc,"))
			continue;
		/* The checksum of a .pth file would give away the path that it holds. */
		if (strstr(*line, ".pth,"))
			continue;
		add(inventory, *line, length, tia_digest_mix(release, tia_digest_string(*line)));
		add_owner(inventory, *line, length, metadata);
		if (is_copy)
			json_object_setn_new(inventory->copies, *line, length, json_true());
	}
}

static void add_directory(Inventory *inventory, const char *dir)
{
	g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
	if (!listing)
		return;
	for (const char *entry; (entry = g_dir_read_name(listing));)
		if (is_metadata(entry))
			add_distribution(inventory, dir, entry);
	g_dir_rewind(listing);
	for (const char *entry; (entry = g_dir_read_name(listing));) {
		g_autofree char *name = g_strndup(entry, strcspn(entry, "."));
		const char *suffix = strrchr(entry, '.');
		if (suffix && !g_strv_contains(TIA_STRV(".py", ".pyc", ".so"), suffix))
			continue;
		g_autofree char *namesake = g_strconcat(name, TIA_NAMESAKE, NULL);
		add(inventory, namesake, strlen(namesake), tia_digest_string(entry));
		if (g_hash_table_contains(inventory->owned, name))
			continue;
		add(inventory, name, strlen(name), tia_digest_string(entry));
		json_object_set_new(inventory->loose, name, json_true());
	}

	GHashTableIter each;
	g_hash_table_iter_init(&each, inventory->owned);
	for (gpointer name, sum; g_hash_table_iter_next(&each, &name, &sum);) {
		TiaDigest earlier = json_integer_value(json_object_get(inventory->digests, name));
		json_object_set_new(
			inventory->digests, name,
			json_integer((json_int_t)tia_digest_mix(earlier, *(TiaDigest *)sum)));
	}
	g_hash_table_remove_all(inventory->owned);
}

json_t *tia_packages_inventory(const GPtrArray *dirs, const char *root)
{
	g_autoptr(GHashTable) owned =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	Inventory inventory = {json_object(), json_object(), json_object(),
			       json_object(), owned,	     root};
	for (guint i = 0; i < dirs->len; i++)
		add_directory(&inventory, dirs->pdata[i]);
	return json_pack("{so so so so}", "digests", inventory.digests, "loose", inventory.loose,
			 "copies", inventory.copies, "owners", inventory.owners);
}

TiaDigest tia_stat_stamp(const char *path)
{
	struct stat info;
	if (!path || stat(path, &info) < 0)
		return TIA_DIGEST_ABSENT;
	const gint64 fields[] = {(gint64)info.st_ino, info.st_size, info.st_mtim.tv_sec,
				 info.st_mtim.tv_nsec};
	return tia_digest_bytes(fields, sizeof fields);
}

TiaDigest tia_packages_stamp(const GPtrArray *dirs)
{
	TiaDigest sum = 0;
	for (guint i = 0; i < dirs->len; i++) {
		sum += tia_stat_stamp(dirs->pdata[i]);
		g_autoptr(GDir) listing = g_dir_open(dirs->pdata[i], 0, NULL);
		for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
			if (!is_metadata(entry) && !g_str_has_suffix(entry, ".pth"))
				continue;
			g_autofree char *path = g_build_filename(
				dirs->pdata[i], entry,
				g_str_has_suffix(entry, ".dist-info") ? "METADATA" : NULL, NULL);
			sum += tia_stat_stamp(path);
		}
	}
	return tia_digest_mix(sum, dirs->len);
}

TiaDigest tia_packages_digest(const json_t *inventory, const char *name)
{
	return json_integer_value(json_object_get(json_object_get(inventory, "digests"), name));
}

TiaDigest tia_packages_plugins(const json_t *inventory)
{
	return tia_digest_mix(tia_packages_digest(inventory, PLUGINS), 0);
}

const json_t *tia_packages_owners(const json_t *inventory, const char *name)
{
	return json_object_get(json_object_get(inventory, "owners"), name);
}

gboolean tia_packages_is_loose(const json_t *inventory, const char *name)
{
	return json_object_get(json_object_get(inventory, "loose"), name) ||
	       !tia_packages_digest(inventory, name);
}

gboolean tia_packages_is_copy(const json_t *inventory, const char *name)
{
	return json_object_get(json_object_get(inventory, "copies"), name) != NULL;
}
