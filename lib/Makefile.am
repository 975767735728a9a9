# Recording and selection.

commands +=

git_tia_git_tia_SOURCES +=

libtia_a_SOURCES += \
	lib/repo/config.c \
	lib/repo/config.h \
	lib/repo/digest.c \
	lib/repo/digest.h \
	lib/repo/error.c \
	lib/repo/error.h \
	lib/repo/git.c \
	lib/repo/git.h \
	lib/repo/notes.c \
	lib/repo/notes.h \
	lib/repo/objects.c \
	lib/repo/objects.h \
	lib/repo/path.c \
	lib/repo/path.h \
	lib/repo/repo.c \
	lib/repo/repo.h \
	lib/repo/tree.c \
	lib/repo/tree.h \
	lib/outline/caching.c \
	lib/outline/caching.h \
	lib/outline/codec.c \
	lib/outline/codec.h \
	lib/outline/fingerprint.c \
	lib/outline/fingerprint.h \
	lib/outline/outline.c \
	lib/outline/outline.h \
	lib/outline/pack.c \
	lib/outline/pack.h \
	lib/outline/scope.c \
	lib/outline/scope.h \
	lib/outline/syntax.c \
	lib/outline/syntax.h \
	lib/outline/usage.c \
	lib/outline/usage.h \
	lib/outline/words.c \
	lib/outline/words.h \
	lib/map/codec.h \
	lib/map/decode.c \
	lib/map/encode.c \
	lib/map/envelope.c \
	lib/map/envelope.h \
	lib/map/fact.c \
	lib/map/fact.h \
	lib/map/map.c \
	lib/map/map.h \
	lib/map/merge.c \
	lib/map/merge.h \
	lib/map/transfer.c \
	lib/map/transfer.h \
	lib/plan/advance.c \
	lib/plan/analysis.h \
	lib/plan/effects.c \
	lib/plan/effects.h \
	lib/plan/impact.c \
	lib/plan/impact.h \
	lib/plan/lore.c \
	lib/plan/lore.h \
	lib/plan/marks.c \
	lib/plan/marks.h \
	lib/plan/modules.c \
	lib/plan/pairing.c \
	lib/plan/pairing.h \
	lib/plan/plan.c \
	lib/plan/plan.h \
	lib/plan/program.c \
	lib/plan/program.h \
	lib/plan/readers.c \
	lib/plan/resolve.c \
	lib/plan/resolve.h \
	lib/plan/rule-classes.c \
	lib/plan/rule-effects.c \
	lib/plan/rule-facts.c \
	lib/plan/rule-files.c \
	lib/plan/rule-imports.c \
	lib/plan/rule-metadata.c \
	lib/plan/rule-pytest.c \
	lib/plan/rule-units.c \
	lib/plan/rules.c \
	lib/plan/rules.h \
	lib/plan/spread.c \
	lib/plan/verdicts.c \
	lib/plan/world.h \
	lib/state/history.c \
	lib/state/history.h \
	lib/state/state.c \
	lib/state/state.h \
	lib/world/interpreter.h \
	lib/world/live.h \
	lib/project/evidence.h \
	lib/project/project.c \
	lib/project/project.h \
	lib/project/selection.h \
	lib/report/text.c \
	lib/report/text.h

dist_recorder_DATA += \
	lib/python/git_tia/__init__.py \
	lib/python/git_tia/callers.py \
	lib/python/git_tia/child.py \
	lib/python/git_tia/children.py \
	lib/python/git_tia/codes.py \
	lib/python/git_tia/environment.py \
	lib/python/git_tia/files.py \
	lib/python/git_tia/fills.py \
	lib/python/git_tia/fixtures.py \
	lib/python/git_tia/imports.py \
	lib/python/git_tia/launch.py \
	lib/python/git_tia/log.py \
	lib/python/git_tia/monitoring.py \
	lib/python/git_tia/paths.py \
	lib/python/git_tia/plugin.py \
	lib/python/git_tia/recorder.py \
	lib/python/git_tia/scopes.py \
	lib/python/git_tia/selection.py \
	lib/python/git_tia/session.py \
	lib/python/git_tia/tracing.py \
	lib/python/git_tia/variables.py

dist_man_MANS +=

startupdir = $(pkgdatadir)/startup
dist_startup_DATA = lib/python/startup/sitecustomize.py
