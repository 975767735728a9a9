#ifndef TIA_TEST_PROJECT_H
#define TIA_TEST_PROJECT_H

/* A project, its map and its inputs, all in memory. Each test of selection starts with none. */

#include "select/impact.h"

extern TiaSettings settings;

/* These describe the recording. A source counts as imported, and a file that ends otherwise as
 * data. */
void file(const char *path, const char *text);
/*
 * A test that passed. It depends on the words of `uses`: PATH:NAME for a function that it ran, and
 * KIND=KEY for a fact, as in "read=rates.csv" or "class=app.Box".
 */
TiaTest *test(const char *id, const char *uses);
/* All tests depend on these. */
void session(const char *uses);
/* What ran while the unit PATH:NAME was evaluated at import. */
void at_import(const char *unit, const char *uses);
/* What ran while that function or global filled a cache. `flags` are added to its own. */
void fills(const char *unit, guint flags, const char *uses);
/* A slot of "Mapp.py" or "Capp.Box", with its digest then and now; 0 where there is none. */
void slot(const char *owner, const char *name, TiaDigest then, TiaDigest now, guint flags);

/* These come after all of those. */
void edit(const char *path, const char *old, const char *new);
/* A NULL text removes the file. */
void put(const char *path, const char *text);
void set_input(const char *fact);
void forbid_surveys(void);

/* The names of the selected tests, after their last "::", between spaces. */
const char *selected(void);
/* Those that the advanced map has as pending. */
const char *pending(void);
const TiaPlan *plan(void);
guint count_surveys(void);

#define assert_selects(names) g_assert_cmpstr(selected(), ==, names)

/* Defines a test that starts from nothing, and adds it as "/select/NAME". */
#define RULE(name)                                                                                 \
	static void name(void);                                                                    \
	__attribute__((constructor)) static void add_##name(void)                                  \
	{                                                                                          \
		add_rule("/select/" #name, name);                                                  \
	}                                                                                          \
	static void name(void)

void add_rule(const char *path, void (*body)(void));

#endif
