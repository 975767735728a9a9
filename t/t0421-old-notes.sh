#!/bin/sh
test_description='notes of format 1 are rewritten before they are passed on'
. ./test-lib.sh
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

stored=$TIA_SOURCE_DIR/t/t0833/0.1.0

fetch_as_they_are() {
	git fetch -q origin "refs/notes/*:refs/notes/*"
}

# is_clean FILE: it has notes, and nothing of what 0.1.0 gave away.
is_clean() {
	grep -aq "git-tia-map 2 " "$1" && lacks "$1" "git-tia-map 1 " local.cfg && lacks_digest_of "$1" variable atlantis
}

test_expect_success 'the old notes do give a variable and an ignored file away' '
	new_old_clone pushed "$stored/bundle" && dump_notes ../pushed.git &&
	has_digest_of ../dump variable atlantis && grep -aq local.cfg ../dump
'

test_expect_success 'the hook refuses to push them with git itself' '
	fetch_as_they_are && git tia install && git init -q --bare ../plain.git &&
	git commit -q --allow-empty -m next &&
	test_must_fail git push ../plain.git "refs/notes/tia/*" 2>../err && grep "git tia push" ../err
'

test_expect_success 'a push to another remote takes no old history along' '
	git tia push ../other.git && dump_notes ../other.git && is_clean ../dump &&
	git push ../plain.git "refs/notes/tia/*"
'

test_expect_success 'a push clears the remote that has them, and loses no test' '
	git tia push && dump_notes ../pushed.git && is_clean ../dump &&
	git tia status --all | grep "9 passed, 2 failed.*(Add a shop)" &&
	git tia select --format list | grep -Fx "test_shop.py::test_total[two]" &&
	git tia push 2>&1 | grep "no note to push"
'

test_expect_success 'a fetch does not bring them into clean notes' '
	new_old_clone fetched "$stored/bundle" && git commit -q --allow-empty -m next && git tia record -- -k test_passed &&
	git tia fetch && dump_notes . && is_clean ../dump && git tia status --all | grep "(Add a shop)"
'

test_expect_success 'nor does gc keep them' '
	new_old_clone pruned "$stored/bundle" && fetch_as_they_are && git tia gc --keep 1 && dump_notes . && is_clean ../dump
'

test_expect_success 'export and import rewrite them too' '
	new_old_clone exported "$stored/bundle" && fetch_as_they_are && git tia export >../export && is_clean ../export &&
	new_old_clone imported "$stored/bundle" && git tia import "$stored/export" && dump_notes . && is_clean ../dump
'

test_expect_success 'an old pass does not join a new map' '
	new_old_clone joined "$stored/bundle" && git tia run --shard 1/50 -- -k test_passed && git tia fetch &&
	git tia select --format list | grep test_skipped
'

test_done
