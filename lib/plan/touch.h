#ifndef TIA_PLAN_TOUCH_H
#define TIA_PLAN_TOUCH_H

#include "plan/search.h"

#define TIA_KEEPS_RESULTS (TIA_UNIT_MEMO | TIA_UNIT_FILLS_SHARED)

/* An object, and what it was taken from. */
void tia_touch(TiaSearch *search, const TiaStep *object);
/* One global alone. The name can be a pattern. */
void tia_touch_name(TiaSearch *search, const TiaSource *source, const char *name);
/* The global that is a unit, or that is the class around it. */
void tia_touch_holder(TiaSearch *search, TiaPlace place);
/* `name` is the call or the assignment whose effect nothing bounds. */
void tia_touch_anything(TiaSearch *search, const char *name);

gboolean tia_object_can_change(const TiaSearch *search, const TiaStep *object);
/* Any method may, unless the object's class is known, and so what that method does. */
gboolean tia_method_can_change(const TiaSearch *search, const TiaStep *object, const char *method);
/* Whether a statement makes its value of literals alone, all of whose methods are known. */
gboolean tia_object_is_plain(const TiaUnit *statement);

#endif
