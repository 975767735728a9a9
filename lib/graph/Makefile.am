# Plans from the code alone, and pipelines.

dist_man_MANS += man/git-tia-ci.1 man/git-tia-static.7

commands += ci

git_tia_git_tia_SOURCES += git-tia/ci.c

libtia_a_SOURCES += \
	lib/graph/asv.c \
	lib/graph/asv.h \
	lib/graph/attribution.c \
	lib/graph/attribution.h \
	lib/graph/base.c \
	lib/graph/base.h \
	lib/graph/cache.c \
	lib/graph/cache.h \
	lib/graph/cython-units.c \
	lib/graph/cython-units.h \
	lib/graph/cython.c \
	lib/graph/cython.h \
	lib/graph/failing.c \
	lib/graph/failing.h \
	lib/graph/graph.c \
	lib/graph/graph.h \
	lib/graph/infer.c \
	lib/graph/infer.h \
	lib/graph/jobs.c \
	lib/graph/jobs.h \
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
	lib/graph/workspace.h \
	lib/report/pipeline.c \
	lib/report/pipeline.h \
	lib/report/workflow.c \
	lib/report/workflow.h \
	lib/report/yaml.c \
	lib/report/yaml.h \
	lib/runner/read-cython.c \
	lib/runner/read-cython.h

dist_pkgdata_DATA = lib/python/read_settings.py
dist_recorder_DATA += lib/python/git_tia/cython.py
