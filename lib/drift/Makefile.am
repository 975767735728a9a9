# Replay of recorded calls.

commands += drift

git_tia_git_tia_SOURCES += git-tia/drift.c

libtia_a_SOURCES += \
	lib/drift/calls.c \
	lib/drift/calls.h \
	lib/drift/capture.c \
	lib/drift/capture.h \
	lib/drift/changes.c \
	lib/drift/changes.h \
	lib/drift/check.c \
	lib/drift/check.h \
	lib/drift/choice.c \
	lib/drift/choice.h \
	lib/drift/compare.c \
	lib/drift/compare.h \
	lib/drift/findings.c \
	lib/drift/findings.h \
	lib/drift/recording.c \
	lib/drift/recording.h \
	lib/drift/replay.c \
	lib/drift/replay.h \
	lib/drift/report.c \
	lib/drift/report.h \
	lib/drift/scope.c \
	lib/drift/scope.h \
	lib/drift/scratch.c \
	lib/drift/scratch.h \
	lib/drift/stage.c \
	lib/drift/stage.h \
	lib/drift/survey.c \
	lib/drift/survey.h

driftdir = $(pkgdatadir)/git_tia_drift
dist_drift_DATA = \
	lib/python/git_tia_drift/__init__.py \
	lib/python/git_tia_drift/fingerprint.py \
	lib/python/git_tia_drift/guard.py \
	lib/python/git_tia_drift/layout.py \
	lib/python/git_tia_drift/outcome.py \
	lib/python/git_tia_drift/plugin.py \
	lib/python/git_tia_drift/reach.py \
	lib/python/git_tia_drift/recorder.py \
	lib/python/git_tia_drift/replay.py \
	lib/python/git_tia_drift/snapshot.py \
	lib/python/git_tia_drift/supervisor.py \
	lib/python/git_tia_drift/targets.py \
	lib/python/git_tia_drift/watch.py

dist_man_MANS += man/git-tia-drift.1
