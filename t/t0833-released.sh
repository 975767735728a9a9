#!/bin/sh

test_description='all that release 0.1.0 stored opens whole, and its hooks run'

. ./test-lib.sh
# shellcheck source=t/lib-drift.sh
. "$TIA_SOURCE_DIR/t/lib-drift.sh"

# t0833/make has the project. Never store these again: a change of format has to migrate them.
# An old map may select more than it did, so the tests name what has to run, not what may not.
stored=$TIA_SOURCE_DIR/t/t0833/0.1.0
export SHOP_REGION=atlantis

# new_clone NAME: the project as it was recorded, without its notes.
new_clone() {
	cd "$HOME" && git clone -q "$stored/bundle" "$1" && cd "$1" && echo 3 >local.cfg
}

# new_noted_clone NAME: the same, with them.
new_noted_clone() {
	new_clone "$1" && git fetch -q origin "refs/notes/*:refs/notes/*"
}

# must_run NAME...: these tests are among the selected.
must_run() {
	git tia select --format list >../selected || return
	for name; do grep -Fx "test_shop.py::$name" ../selected || return; done
}

# json_says EXPRESSION: it is true of ../out, whose members are its variables.
json_says() {
	python3 -c 'import json, sys; assert eval(sys.argv[1], json.load(open("../out"))), sys.argv[1]' "$1"
}

# has_all_tests: the map that applies knows each test, and how long it took.
has_all_tests() {
	git tia select --all --format json >../out && python3 -c '
import json
for test in sorted(json.load(open("../out"))["tests"], key=lambda test: test["id"]):
    print(test["id"].removeprefix("test_shop.py::test_"), test["seconds"])' >../tests &&
		cut -d" " -f1 ../tests >../names &&
		lines_are ../names failed ignored mended outside passed skipped "total[one]" "total[two]" \
			unseen variable xfailed &&
		grep -x "passed 0.2014" ../tests && ! grep -E " (0.0|None)$" ../tests
}

# has_outcomes FAILED: of the 11 tests that many have failed. A pass may have become pending.
has_outcomes() {
	git tia status >../out && cat ../out &&
		set -- "$1" "$(sed -n 's/^map:.*: \([0-9]*\) passed, '"$1"' failed, \([0-9]*\) pending.*last full run 2026-12-.*/\1 + \2/p' ../out)" &&
		test -n "$2" && test $(($1 + $2)) = 11
}

test_expect_success 'a map note has its tests, outcomes and durations' '
	new_noted_clone noted && has_all_tests && has_outcomes 2 &&
	git tia status --all | grep "(Add a shop)"
'

test_expect_success 'what has failed or changed since that map runs' '
	git config tia.environment warn && must_run test_failed test_mended test_outside &&
	swap shop.py "sum(prices)" "max(prices)" && must_run "test_total[one]" "test_total[two]" &&
	git checkout -q . && swap shop.py "// 5" "// 4" && must_run test_passed test_xfailed &&
	git checkout -q . && echo 4 >local.cfg && must_run test_ignored && echo 3 >local.cfg &&
	git config --unset tia.environment && (SHOP_REGION=lemuria && must_run test_variable)
'

test_expect_success 'a test that the project deselected runs once it is wanted' '
	test_when_finished "git checkout -q ." && swap pytest.ini "not slow" slow &&
	git tia run -- -v >../out && grep "test_deselected PASSED" ../out
'

test_expect_success 'a run on top of that map leaves only the failures' '
	test_expect_code 1 git tia run && git tia status | grep "8 passed, 3 failed, 0 pending"
'

test_expect_success 'an export file becomes the same note' '
	new_clone imported && git tia import "$stored/export" && has_all_tests && has_outcomes 2 &&
	must_run test_failed test_mended test_outside
'

test_expect_success 'a coverage note has its lines, branches and tests' '
	new_clone covered && git fetch -q origin "refs/notes/tia-coverage/*:refs/notes/tia-coverage/*" &&
	git tia coverage status -v --format json >../out &&
	json_says "(reports, tests, [file[\"path\"] for file in files]) == ([\"lcov.info\"], 2, [\"shop.py\"])" &&
	json_says "[(it[\"covered\"], it[\"total\"]) for it in (lines, branches)] == [(5, 6), (1, 2)]" &&
	swap shop.py "sum(prices)" "max(prices)" && selects "test_shop.py::test_total[two]" &&
	git checkout -q . && swap shop.py "// 5" "// 4" && selects test_shop.py::test_passed &&
	git checkout -q . && swap shop.py "ValueError" "KeyError" && selects
'

test_expect_success 'a database has its runs and audits' '
	new_clone local && write .git/tia/state.sqlite <"$stored/state.sqlite" &&
	git tia status >../out 2>../err && lines_are ../err &&
	grep "^runs: *2, selecting 18%" ../out && grep "^audits: *1, .* 1 failure escaped" ../out
'

test_expect_success 'it has a map for each content that ran' '
	has_all_tests && has_outcomes 2 && grep "local map" ../out &&
	swap test_shop.py "tax(5) == 9" "tax(5) == 1" && has_all_tests && has_outcomes 1 &&
	must_run test_failed && git checkout -q .
'

empty_table() {
	python3 -c "import sqlite3; sqlite3.connect('.git/tia/state.sqlite').executescript('DELETE FROM $1')"
}

test_expect_success 'it has the tests that failed lately, and those that still fail' '
	(SHOP_REGION=lemuria && unset PYTEST_DISABLE_PLUGIN_AUTOLOAD &&
		git tia select --prioritize --format list >../out) &&
	head -n 3 ../out | sort >../first &&
	lines_are ../first test_shop.py::test_failed test_shop.py::test_mended test_shop.py::test_unseen &&
	empty_table maps && git tia select --static --format list >../out && lines_are ../out test_shop.py &&
	empty_table failing && git tia select --static --format list >../out && lines_are ../out
'

test_expect_success 'a run adds to its history' '
	write .git/tia/state.sqlite <"$stored/state.sqlite" &&
	test_expect_code 1 git tia run && git tia status >../out &&
	grep "^runs: *3, " ../out && grep "^audits: *1, " ../out
'

test_expect_success 'a drift recording has all its calls' '
	new_clone drifting && write .git/tia/drift-recording <"$stored/drift-recording" &&
	python3 "$TIA_SOURCE_DIR/t/t0833/relocate.py" .git/tia/drift-recording &&
	check 0 --all && says "no drift in 7 compared inputs (7 recorded)" &&
	swap shop.py "// 5" "// 5 + 1" && swap shop.py "sum(prices)" "-sum(prices)" &&
	swap shop.py "list(prices)" "prices" && swap shop.py "append(price)" "append(0)" &&
	check 1 --json && holds "inputs[\"different\"] == 7" &&
	holds "sorted(differing) == [\"Basket.__init__\", \"Basket.add\", \"tax\", \"total\"]"
'

test_expect_success 'it knows which calls reach a change' '
	git checkout -q . && swap shop.py "sum(prices)" "-sum(prices)" &&
	check 1 && says "2 of 2 compared inputs differ (7 recorded)" && says "after:  returns -3"
'

# gates: a commit gets its note, and its push is blocked until the tests pass.
gates() {
	git init -q --bare "$PWD.git" && git commit -q --allow-empty -m next &&
		git notes --ref tia/default list HEAD &&
		test_must_fail git push "$PWD.git" main 2>../err && grep test_failed ../err &&
		sed -i -E "/test_(failed|mended|outside)/d" test_shop.py && commit_all && git push "$PWD.git" main
}

test_expect_success 'its hooks note a commit and gate a push' '
	new_noted_clone hooked && install "$stored/hooks/post-commit" "$stored/hooks/pre-push" .git/hooks &&
	git tia status | grep "^hooks: *post-commit, pre-push" && gates
'

test_expect_success 'so do those for a shared directory, where they are turned on' '
	new_noted_clone sharing && mkdir ../shared && install "$stored"/shared-hooks/* ../shared &&
	git config core.hooksPath "$HOME/shared" && git push ../hooked.git main:ungated &&
	git config tia.hooks true && gates
'

test_expect_success 'a hook that they have kept runs once, and can refuse a push' '
	new_noted_clone keeping && install "$stored"/hooks/* .git/hooks && gates &&
	lines_are ../kept-ran pre-push pre-push &&
	touch ../veto && test_must_fail git push "$PWD.git" main:other && rm ../veto ../kept-ran
'

test_expect_success 'install replaces them, and uninstall puts the kept hook back' '
	git tia install && git push "$PWD.git" main:other && lines_are ../kept-ran pre-push &&
	install "$stored"/hooks/* .git/hooks && git tia uninstall &&
	test_cmp "$stored/hooks/pre-push.before-tia" .git/hooks/pre-push && test ! -e .git/hooks/post-commit
'

test_done
