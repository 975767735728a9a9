#!/bin/sh

test_description='kill -9 at seeded points; `make check-kills` has 200 of them'

. ./test-lib.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

: "${TIA_TEST_KILLS:=10}" "${TIA_TEST_SEED:=1}"
strace -o /dev/null true 2>/dev/null && test_set_prereq STRACE

# broken_clone NAME: NAME/work has a map on the commit "first", which NAME/remote.git has too.
# The commit after it breaks test_add.
broken_clone() {
	new_project "$1/work" && git tag first && git tia record && git init -q --bare ../remote.git &&
		git remote add origin ../remote.git && git push -q origin main first && git tia push &&
		git notes --ref tia/default list first >../first-note && break_add && commit_all
}

# survives NAME SHARE STATUS ARGUMENTS: git-tia ARGUMENTS gets that many tenths of the kills.
survives() {
	cd "$SHARNESS_TRASH_DIRECTORY" && command="cd work && exec git-tia $4" &&
		python3 "$TIA_SOURCE_DIR/t/t0800/kill-points.py" $((TIA_TEST_KILLS * $2 / 10)) \
			"$TIA_TEST_SEED" "$1" "$command" "'$TIA_SOURCE_DIR/t/t0800/check' $3 '$command'"
}

test_expect_success STRACE 'record' '
	broken_clone record && survives record 2 1 record
'

test_expect_success STRACE 'run' '
	broken_clone run && survives run 2 1 run
'

test_expect_success STRACE 'post-commit' '
	broken_clone commit && survives commit 2 0 "hook post-commit"
'

test_expect_success STRACE 'pre-push, in a temporary checkout' '
	broken_clone gate && echo >untracked &&
	echo refs/heads/main $(git rev-parse HEAD) refs/heads/main $(git rev-parse first) >../refs &&
	survives gate 2 1 "hook pre-push origin <../refs"
'

test_expect_success STRACE 'push, which has to merge with the notes of another clone' '
	broken_clone push && git tia hook post-commit && git clone -q ../remote.git ../other &&
	(cd ../other && git tia fetch && note_empty_commit other && git tia push) &&
	survives push 2 0 push && has_notes 3 push/remote.git
'

test_done
