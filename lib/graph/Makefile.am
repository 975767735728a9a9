# Plans from the code alone, and pipelines.

libtia_a_SOURCES += \
	lib/graph/cache.c \
	lib/graph/cache.h \
	lib/graph/graph.c \
	lib/graph/graph.h \
	lib/graph/kinds.c \
	lib/graph/kinds.h \
	lib/graph/links.c \
	lib/graph/links.h \
	lib/graph/mentions.c \
	lib/graph/mentions.h \
	lib/graph/modules.c \
	lib/graph/modules.h \
	lib/graph/settings.c \
	lib/graph/settings.h \
	lib/graph/suite.c \
	lib/graph/suite.h \
	lib/graph/tokens.c \
	lib/graph/tokens.h \
	lib/graph/workspace.c \
	lib/graph/workspace.h

dist_pkgdata_DATA = lib/python/read_settings.py
