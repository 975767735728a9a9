#!/bin/sh
test_description='shards, reports and scheduled full runs'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

all='test_add test_mul test_n[0] test_n[1] test_n[2] test_n[3] test_slow'
ran_all() {
	# shellcheck disable=SC2086
	(set -f && ran $all "$@")
}

test_expect_success 'with no map, each test lands in one shard, also in one clone' '
	new_logged_project sharded && write test_many.py <<-\EOF && commit_all &&
		import time, pytest, calc
		@pytest.mark.parametrize("n", range(4))
		def test_n(n): assert calc.add(n, 0) == n
		def test_slow(): time.sleep(0.2)
	EOF
	git tia record --shard 1/2 && git tia record --shard 2/2 && ran_all &&
	git tia status | grep "7 passed, 0 failed, 0 pending.*last full run"
'

test_expect_success 'shards go by duration' '
	git commit -q --allow-empty -m next &&
	git tia record --shard 1/2 && ran test_slow &&
	git tia record --shard 2/2 && test "$(wc -l <"$RAN")" = 6 && : >"$RAN"
'

test_expect_success 'shards in several clones, early or late, make one whole map with new tests' '
	git tia push ../store.git && swap calc.py "a + b" "b + a" &&
	printf "def test_x(): pass\ndef test_y(): pass\n" >test_new.py && commit_all &&
	for n in 1 2 3; do git clone -q . "../shard$n" || return 1; done &&
	git -C ../shard3 tia run --remote ../store.git --shard 3/3 &&
	git -C ../shard2 tia run --remote ../store.git --shard 2/3 &&
	git -C ../shard2 tia push ../store.git &&
	git -C ../shard1 tia run --remote ../store.git --shard 1/3 &&
	git -C ../shard1 tia push ../store.git && git -C ../shard3 tia push ../store.git &&
	ran test_add "test_n[0]" "test_n[1]" "test_n[2]" "test_n[3]" test_x test_y &&
	git tia run --remote ../store.git 2>../err && grep "nothing to run: 0 of 9" ../err
'

test_expect_success '--list shows the part of a shard' '
	swap calc.py "b + a" "b + a + 0" && git tia run --list | sort >../whole &&
	for n in 1 2 3; do git tia run --list --shard $n/3; done | sort >../parts &&
	test_cmp ../whole ../parts && test -s ../parts && git checkout -q calc.py
'

test_expect_success 'a bad shard is a usage error' '
	for shard in 0/2 3/2 1 1/0 a/b 1/2/3; do
		test_expect_code 129 git tia run --shard $shard || return 1
	done
'

test_expect_success 'the report has the files, the tests, the reasons and the time saved' '
	swap calc.py "a * b" 0 && echo x >"a|b.txt" && git add "a|b.txt" && git commit -qm bar && echo earlier >../summary &&
	test_expect_code 1 env GITHUB_STEP_SUMMARY=../summary git tia run --report ../report &&
	grep -x "## Test impact: 1 of 9 tests" ../report && grep "^Time saved: about -\?[0-9.]*s of 0\.[2-9]s" ../report &&
	grep -Fx "| \`calc.py\` | modified | 1 |" ../report &&
	grep -Fx "| \`a\\|b.txt\` | added | 0 |" ../report &&
	grep "^Because of .calc.py: mul" ../report && grep -F "**1 failed**" ../report &&
	grep -Fx -e "- \`test_calc.py::test_mul\`" ../report &&
	printf "earlier\n\n" | cat - ../report | test_cmp - ../summary &&
	git checkout -q calc.py && git reset -q --hard HEAD^
'

test_expect_success 'the summary stays within what GitHub accepts' '
	head -c $((1048576 - 260)) /dev/zero >../summary && swap calc.py "a * b" "b * a" &&
	GITHUB_STEP_SUMMARY=../summary git tia run --list --report - >../report &&
	test "$(wc -c <../summary)" -le 1048576 && grep -a "cut short" ../summary &&
	grep test_mul ../report && git checkout -q calc.py && : >"$RAN"
'

test_expect_success 'tia.fullBranch runs everything on that branch, also detached in CI' '
	git config tia.fullBranch main && git tia run 2>../err && ran_all test_x test_y &&
	grep "tia.fullBranch names main" ../err && git checkout -q --detach &&
	git tia run --list >../out && lines_are ../out &&
	CI_COMMIT_BRANCH=main git tia select --format args >../out && lines_are ../out :all
'

test_expect_success 'tia.maxAge asks for a full run once the last is too old' '
	git -c tia.maxAge=1d tia run --list >../out && lines_are ../out && sleep 1 &&
	git -c tia.maxAge=1s tia run 2>../err && grep tia.maxAge ../err && ran_all test_x test_y &&
	test_expect_code 128 git -c tia.maxAge=soon tia run 2>../err && grep "bad value .soon" ../err
'

test_done
