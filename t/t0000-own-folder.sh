#!/bin/sh

test_description='the tests keep to their own folder, whatever GIT_* variables they inherit'

. ./test-lib.sh

# from_caller COMMAND...: runs it with variables that lead git to the caller's files, which stay.
from_caller() {
	caller=$HOME/caller
	find "$caller" -type f -exec cksum {} + | sort >"$HOME/before" &&
		env GIT_CONFIG_GLOBAL="$caller/config" GIT_DIR="$caller/.git" GIT_WORK_TREE="$caller" \
			GIT_INDEX_FILE="$caller/index" GIT_TRACE="$caller/trace" GIT_MADE_UP="two
lines" GIT_TIA_KEY=private "$@" &&
		find "$caller" -type f -exec cksum {} + | sort | diff -u "$HOME/before" -
}

test_expect_success 'a test script sees none of them' '
	new_project caller && echo "# mine" >config && echo mine >untracked && cd .. &&
	write inner.sh <<-\EOF &&
		test_description=inner
		. ./test-lib.sh
		test_expect_success inner "
			new_project inner && test -d .git && test -z \"\$GIT_MADE_UP\" &&
			test -n \"\$GIT_TIA_KEY\" && test \"\$GIT_TIA_KEY\" != private
		"
		test_done
	EOF
	(cd "$TIA_SOURCE_DIR/t" && from_caller HARNESS_ACTIVE=1 sh "$HOME/inner.sh") >out &&
	grep "passed all 1 test" out
'

test_expect_success 'nor does the judge' '
	from_caller "$TIA_SOURCE_DIR/t/judge/run-cases" "^function-bodies/branch-not-taken" &&
	new_project judged && edit_add && commit_all && cd .. &&
	from_caller "$TIA_SOURCE_DIR/t/judge/run-repo" history judged --source . --count 1
'

test_expect_success 'nor does a benchmark' '
	echo "x = 1" | write package/module.py &&
	from_caller sh -c "\"\$0\" package >out; grep ^warm: out" "$TIA_SOURCE_DIR/t/perf/static"
'

test_expect_success 'nor do the seeds of the fuzzer' '
	from_caller "$TIA_SOURCE_DIR/t/fuzz/make-seeds" "$HOME/fuzzed" "$HOME/seeds" &&
	test -s seeds/map/recorded
'

test_done
