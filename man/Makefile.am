dist_man_MANS = \
	man/git-tia-ci.1 \
	man/git-tia-coverage.1 \
	man/git-tia-drift.1 \
	man/git-tia-evidence.7 \
	man/git-tia-hooks.7 \
	man/git-tia-internals.7 \
	man/git-tia-launchers.7 \
	man/git-tia-map.5 \
	man/git-tia-mcp.1 \
	man/git-tia-performance.7 \
	man/git-tia-report.1 \
	man/git-tia-selection.7 \
	man/git-tia-sharing.7 \
	man/git-tia-static.7 \
	man/git-tia-tutorial.7 \
	man/git-tia-web.7 \
	man/git-tia.1
