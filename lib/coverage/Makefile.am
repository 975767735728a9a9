# Coverage reports, gates and hotspots.

commands += coverage report mcp

git_tia_git_tia_SOURCES += git-tia/coverage.c git-tia/mcp.c git-tia/report.c

libtia_a_SOURCES += \
	lib/coverage/codec.c \
	lib/coverage/codec.h \
	lib/coverage/coverage.c \
	lib/coverage/coverage.h \
	lib/coverage/exclusions.c \
	lib/coverage/gate.c \
	lib/coverage/gate.h \
	lib/coverage/guards.c \
	lib/coverage/guards.h \
	lib/coverage/hotspots.c \
	lib/coverage/hotspots.h \
	lib/coverage/ingest.c \
	lib/coverage/ingest.h \
	lib/coverage/lines-plan.c \
	lib/coverage/lines-plan.h \
	lib/coverage/load.c \
	lib/coverage/match.c \
	lib/coverage/match.h \
	lib/coverage/patch.c \
	lib/coverage/patch.h \
	lib/coverage/read-json.c \
	lib/coverage/read-sqlite.c \
	lib/coverage/read-text.c \
	lib/coverage/read-xml.c \
	lib/coverage/reader.c \
	lib/coverage/reader.h \
	lib/coverage/review.c \
	lib/coverage/review.h \
	lib/coverage/source.c \
	lib/coverage/source.h \
	lib/coverage/statements.c \
	lib/coverage/statements.h \
	lib/coverage/store.c \
	lib/coverage/store.h \
	lib/report/coverage-gate.c \
	lib/report/coverage-json.c \
	lib/report/coverage-text.c \
	lib/report/coverage.h \
	lib/report/html-charts.c \
	lib/report/html.c \
	lib/report/html.h

dist_man_MANS += man/git-tia-coverage.1 man/git-tia-mcp.1 man/git-tia-report.1
