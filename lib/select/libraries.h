#ifndef TIA_SELECT_LIBRARIES_H
#define TIA_SELECT_LIBRARIES_H

#include <glib.h>

/*
 * The facts about libraries that can spare a test. A `name` is a whole dotted one, as imports
 * resolve it; "flask.Flask.route" is a method of what flask.Flask() returns. A call of which
 * nothing is known here may do anything, however it is spelled. t/t0841/facts.py tests each entry.
 */

/* A call of it changes nothing that was there before. */
gboolean tia_library_is_pure(const char *name);
/* At import, it does no more than skip its own file, or import a module. */
gboolean tia_library_only_skips(const char *name);

/* A decorator or call that keeps no results of the function that it is given, or does so in sight
 * of the recorder. */
gboolean tia_library_passes_calls_on(const char *name);

/* What it makes is changed by no method but those of tia_word_fills_container(). */
gboolean tia_library_makes_plain_value(const char *name);
/* It makes a carrier such as a logger or a ContextVar, which is no cache unless a test has left it
 * changed. */
gboolean tia_library_makes_conduit(const char *name);

/* A package that works alike without its C code, which therefore keeps nothing of its own. */
gboolean tia_library_only_speeds_up(const char *package);

/* A package that is imported on behalf of pytest, pytest-cov or pytest-xdist. */
gboolean tia_library_serves_pytest(const char *package);

#endif
