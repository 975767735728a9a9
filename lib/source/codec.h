#ifndef TIA_SOURCE_CODEC_H
#define TIA_SOURCE_CODEC_H

#include "source/outline.h"

/* Names what the parser produces. Raise it with any change to that, and caches start afresh. */
#define TIA_OUTLINE_VERSION 23

GBytes *tia_outline_encode(const TiaOutline *outline);
/* NULL if the data is damaged. */
TiaOutline *tia_outline_decode(const void *data, gsize length);

#endif
