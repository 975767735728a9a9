#ifndef TIA_SELECT_EXCUSES_H
#define TIA_SELECT_EXCUSES_H

/*
 * Some settings leave out tests that a change can affect. That is no evidence: the map has such a
 * test as pending, with an excuse that names the settings under which it stays left out.
 */

#include "select/affected.h"

/* The settings that may have spared a test something that differs; 0 if none has. */
guint64 tia_excuse_in_use(const TiaDifferences *differences);
/* The same settings without all that leaves tests out. */
TiaSettings tia_strict_settings(const TiaSettings *settings);

/* Whether a pending test is one that these settings leave out. */
gboolean tia_is_excused(const TiaSettings *settings, const TiaTest *test);
/* What a test's excuse becomes once only strict settings would have selected it. */
guint64 tia_add_excuse(guint64 excuse, const TiaTest *test);
/* Text for the user about the tests that passed only in another environment, or NULL. */
char *tia_excused_caveat(const TiaAffected *affected);

#endif
