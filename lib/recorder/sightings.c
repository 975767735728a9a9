#include "recorder/sightings.h"

#include "recorder/memo-lanes.h"
#include "recorder/run.h"
#include "recorder/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_KIND 32
#define NOWHERE INT_MIN
#define MAX_ESCAPE (sizeof "\\u0000" - 1)

static TiaTable sightings; /* "kind key" -> TiaSighting */
static TiaTable children;  /* the name of a log -> TiaSighting * */
static TiaList kept;
static TiaList bodies;
/* A stretch ends when the sightings are taken, or another statement begins. */
static uint32_t stretch = 1;
static int position, line_there; /* in the innermost body */

/* As when a child has become another user, or has run out of descriptors. */
static void note_broken(uint32_t log)
{
	for (size_t i = 0; i < TIA_MAX_BROKEN_LOGS; i++) {
		uint32_t found = 0;
		if (atomic_compare_exchange_strong(&tia_self.run->broken_logs[i], &found, log) ||
		    found == log)
			return;
	}
	tia_self.run->has_gap = true;
}

void tia_logs_mark_broken(void)
{
	static const char line[] = "\n[\"dependency\",0,\"opaque\",\"a child process that could "
				   "not write its log\",0]\n";
	for (size_t i = 0; i < TIA_MAX_BROKEN_LOGS && tia_self.run->broken_logs[i]; i++)
		tia_self.run->has_gap |=
			!tia_log_append(tia_self.run->broken_logs[i], line, strlen(line));
}

bool tia_log_append(uint32_t log, const char *text, size_t length)
{
	static char path[PATH_MAX + MAX_KIND];
	(void)snprintf(path, sizeof path, "%s/" TIA_LOG_FORMAT, tia_self.folder, log);
	/* It is not kept open, since the tested code may count or close descriptors. */
	int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	bool is_done = file >= 0 && (!length || write(file, text, length) == (ssize_t)length);
	if (file >= 0)
		close(file);
	if (!is_done)
		note_broken(log);
	return is_done;
}

static bool is_utf8(const char *text)
{
	static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
	for (const unsigned char *next = (const unsigned char *)text; *next;) {
		uint32_t point = *next++;
		if (point < 0x80)
			continue;
		int more = (point >= 0xc0) + (point >= 0xe0) + (point >= 0xf0);
		point &= 0x7fU >> more;
		for (int i = 0; i < more; i++, next++) {
			if ((*next & 0xc0) != 0x80)
				return false;
			point = point << 6 | (*next & 0x3f);
		}
		if (!more || point < least[more] || point > 0x10ffff || point >> 11 == 0x1b)
			return false;
	}
	return true;
}

static void write_sighting(const TiaSighting *sighting)
{
	static char line[PATH_MAX * MAX_ESCAPE + MAX_KIND * 8];
	char *end = line + sprintf(line, "[\"dependency\",0,\"%s\",\"", sighting->kind);
	for (const unsigned char *next = (const unsigned char *)sighting->key; *next; next++)
		if (*next < ' ' || *next == '"' || *next == '\\')
			end += sprintf(end, "\\u%04x", *next);
		else
			*end++ = (char)*next;
	end += sprintf(end, "\",%d]\n", sighting->line);
	tia_log_append(tia_self.log, line, end - line);
}

TiaSighting *tia_sighting(const char *kind, const char *key, int line)
{
	static char identity[2 * MAX_KIND + PATH_MAX];
	if (strlen(kind) >= MAX_KIND || strlen(key) >= PATH_MAX || !is_utf8(key))
		return tia_sighting("opaque", "a name that is too long, or not in UTF-8", 0);
	char *rest = stpcpy(identity, kind);
	rest += line ? sprintf(rest, ":%d", line) : 0;
	*rest++ = ' ';
	tia_copy(rest, PATH_MAX, key);
	TiaSighting *sighting = tia_table_get(&sightings, identity, sizeof *sighting);
	if (sighting && !sighting->kind) {
		sighting->line = line;
		sighting->kind = tia_keep(kind);
		sighting->key = tia_table_key(sighting, sizeof *sighting) + (rest - identity);
	}
	return sighting && sighting->kind ? sighting : NULL;
}

static const TiaBody *innermost(void)
{
	return bodies.count ? (TiaBody *)bodies.items + bodies.count - 1 : NULL;
}

static int position_in(const TiaBody *body)
{
	return tia_call_position(body->frame ? tia_call_of(body->frame) : body->call);
}

const char *tia_statement(int *line)
{
	const TiaBody *body = innermost();
	if (body && position_in(body) != position) {
		position = position_in(body);
		int now = py.PyCode_Addr2Line(body->code, position);
		stretch += now != line_there;
		line_there = now;
	}
	*line = body ? line_there : 0;
	return body ? body->path : NULL;
}

bool tia_sighting_is_due(const TiaSighting *sighting)
{
	if (tia_self.role != TIA_ROLE_PYTEST)
		return sighting->log != tia_self.log;
	return sighting->stretch != stretch || tia_busy.running & ~sighting->lanes ||
	       (bodies.count && position_in(innermost()) != position);
}

static void add_kept(TiaKept item)
{
	TiaKept *place = tia_list_add(&kept, sizeof item);
	if (place)
		*place = item;
	else
		tia_self.run->has_gap = true;
}

static void keep(TiaSighting *sighting, TiaReach reach)
{
	int line;
	const char *path = tia_statement(&line);
	if (sighting->stretch != stretch)
		sighting->lanes = sighting->reaches = 0;
	sighting->stretch = stretch;
	TiaLanes lanes = tia_busy.running | (path ? 0 : tia_memo_lanes());
	if (sighting->reaches & 1U << reach && !(lanes & ~sighting->lanes))
		return;
	sighting->lanes |= lanes;
	sighting->reaches |= 1U << reach;
	add_kept((TiaKept){sighting, path, line, reach, lanes});
}

void tia_see_again(TiaSighting *sighting, TiaReach reach)
{
	if (!sighting) {
		tia_self.run->has_gap = true;
	} else if (tia_self.role == TIA_ROLE_PYTEST) {
		keep(sighting, reach);
	} else if (tia_self.log && sighting->log != tia_self.log) {
		sighting->log = tia_self.log;
		write_sighting(sighting);
	}
}

void tia_see(const char *kind, const char *key, TiaReach reach)
{
	tia_see_again(tia_sighting(kind, key, 0), reach);
}

static TiaSighting **child_named(uint32_t log, bool may_add)
{
	char name[MAX_KIND];
	(void)snprintf(name, sizeof name, "%u", log);
	return tia_table_get(&children, name, may_add ? sizeof(TiaSighting *) : 0);
}

void tia_see_child(uint32_t log, const char *command)
{
	char key[NAME_MAX * 2];
	(void)snprintf(key, sizeof key, TIA_LOG_FORMAT " %s", log, command);
	TiaSighting **child = child_named(log, true);
	if (child && !*child)
		*child = tia_sighting("child", key, 0);
	tia_see_again(child ? *child : NULL, TIA_REACH_OWN);
}

void tia_see_product(uint32_t family, TiaReach reach)
{
	char key[NAME_MAX];
	(void)snprintf(key, sizeof key, TIA_LOG_FORMAT " -", family);
	tia_see("child", key, reach);
}

void tia_see_child_again(uint32_t log)
{
	TiaSighting **child = child_named(log, false);
	if (child)
		tia_see_again(*child, TIA_REACH_OWN);
}

void tia_see_unfollowed(const char *command)
{
	char key[NAME_MAX * 2];
	(void)snprintf(key, sizeof key, "- %s", command);
	tia_see("child", key, TIA_REACH_OWN);
}

void tia_sightings_take(TiaList *empty)
{
	TiaList taken = kept;
	kept = *empty;
	*empty = taken;
	stretch++;
}

void tia_sightings_put_back(const TiaList *taken)
{
	for (size_t i = 0; i < taken->count; i++)
		add_kept(((const TiaKept *)taken->items)[i]);
}

void tia_body_enter(const TiaBody *body)
{
	TiaBody *place = tia_list_add(&bodies, sizeof *body);
	if (place)
		*place = *body;
	else
		tia_self.run->has_gap = true;
	position = NOWHERE;
	stretch++;
}

/* Those of other threads can lie above it. */
PyObject *tia_body_leave(const TiaCall *call)
{
	TiaBody *all = bodies.items;
	size_t above = 0;
	while (above < bodies.count && all[bodies.count - 1 - above].call != call)
		above++;
	if (above == bodies.count)
		return NULL;
	TiaBody *body = &all[--bodies.count - above];
	PyObject *frame = body->frame;
	memmove(body, body + 1, above * sizeof *body);
	position = NOWHERE;
	stretch++;
	return frame;
}

bool tia_is_in_body(void)
{
	return bodies.count;
}

bool tia_is_importing(void)
{
	return bodies.count && innermost()->is_import;
}
