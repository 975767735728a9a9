#!/bin/sh
# shellcheck disable=SC2016,SC2034 # sharness reads these later

test_description='coverage notes of 0.1.0 are rewritten, with nothing private and nothing else lost'

. ./test-lib.sh
# shellcheck source=lib-coverage.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"
# shellcheck source=lib-privacy.sh
. "$TIA_SOURCE_DIR/t/lib-privacy.sh"

released=$TIA_SOURCE_DIR/t/t0833/0.1.0/bundle
private=$TIA_SOURCE_DIR/t/t0608/bundle
pin_blob=$(echo 'PIN = 73915582' | git hash-object --stdin)

fetch_coverage_as_it_is() {
	git fetch -q origin "refs/notes/tia-coverage/*:refs/notes/tia-coverage/*"
}

# has_whole_note: it is rewritten, and has its report, lines, branches and tests.
has_whole_note() {
	dump_notes . && lacks ../dump "git-tia-map 1 " && totals_are 5/6 1/2 &&
		json_is ../status.json 'it["reports"], it["tests"]' '["lcov.info"], 2' &&
		git update-ref -d refs/notes/tia/default &&
		swap shop.py "sum(prices)" "max(prices)" && selects "test_shop.py::test_total[two]" &&
		git checkout -q .
}

is_private() {
	lacks ../dump swordfish merger_with_acme contoso "$pin_blob"
}

test_expect_success 'a push keeps the note, here and there' '
	new_old_clone pushed "$released" && fetch_coverage_as_it_is && git tia push && has_whole_note &&
	git clone -q ../pushed.git ../next && cd ../next && fetch_coverage_as_it_is && has_whole_note
'

test_expect_success 'so do a fetch and gc' '
	new_old_clone fetched "$released" && git tia fetch && has_whole_note &&
	new_old_clone pruned "$released" && fetch_coverage_as_it_is && git tia gc && has_whole_note
'

test_expect_success "notes that are not git tia's survive, less an old note that git appended" '
	new_old_clone foreign "$released" && git fetch -q origin "refs/notes/*:refs/notes/*" &&
	git commit -q --allow-empty -m next && git commit -q --allow-empty -m squashed &&
	for ref in tia/default tia-coverage/default tia/default@shards commits; do
		git notes --ref $ref add -m "reviewed by Ada" HEAD^ || return 1
	done &&
	old=$(git notes --ref tia-coverage/default list HEAD~2) &&
	both=$({ printf "by Grace\n\n" && git cat-file blob "$old"; } | git hash-object -w --stdin) &&
	git notes --ref tia-coverage/default add -C "$both" && git tia push && git tia gc &&
	for ref in tia/default tia-coverage/default tia/default@shards commits; do
		git notes --ref $ref show HEAD^ >../out && lines_are ../out "reviewed by Ada" || return 1
	done &&
	git -C ../foreign.git notes --ref tia-coverage/default list >../out && test "$(wc -l <../out)" = 3 &&
	git notes --ref tia-coverage/default show >../out && lines_are ../out "by Grace"
'

test_expect_success 'an old note gives away uncommitted work, and a push clears the remote of that' '
	new_old_clone told "$private" && dump_notes ../told.git &&
	for secret in swordfish merger_with_acme contoso "$pin_blob"; do
		grep -aq "$secret" ../dump || return 1
	done &&
	fetch_coverage_as_it_is && git tia coverage status -v >../before &&
	git tia push && dump_notes ../told.git && is_private &&
	grep -aqF "test_calc.py::test_add[plain]" ../dump
'

test_expect_success 'the clone that rewrote it loses nothing' '
	git tia coverage status -v >../after && test_cmp ../before ../after &&
	echo "PIN = 73915582" >settings.py && echo "x = 1" >merger_with_acme.py &&
	swap calc.py "a * b" "b * a" && selects "test_calc.py::test_login[hunter2-swordfish]"
'

test_expect_success 'a shallow clone that lacks its commit rewrites it too' '
	new_old_clone deep "$private" && calc_blob=$(git rev-parse HEAD:calc.py) &&
	git mv calc.py sums.py && commit_all && git push -q origin main &&
	git clone -q --depth 1 -b main "file://$PWD.git" ../shallow && cd ../shallow &&
	git tia fetch && git tia push && dump_notes ../deep.git && is_private &&
	grep -aq "calc.py.*$calc_blob" ../dump && totals_are 3/4 0/0
'

test_done
