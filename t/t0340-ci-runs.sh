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

# spread_of FILE: in fresh clones, each with other variables and files, the size of each shard.
spread_of() {
	for n in 1 2 3 4; do
		rm -rf ../job && git clone -q . ../job && touch "../job/junit$n.xml" &&
			NODE=$n git -C ../job tia run --remote origin --list --shard $n/4 >../part$n 2>../err$n &&
			grep -c "$1" ../part$n || return 1
	done >../sizes && lines_are ../sizes 1 1 1 1 &&
		test "$(sed -n 's/.*by split//p' ../err[1-4] | sort -u | wc -l)" = 1
}

test_expect_success 'the selected tests are spread evenly, by shards that agree' '
	new_repo spread && printf "LIMIT = 1\ndef hot(): return LIMIT\n" >app.py &&
	printf "import os, time, app\ndef test_node(): os.getenv(\"NODE\")\n" >test_app.py &&
	for n in 0 1 2 3; do
		echo "def test_hot$n(): time.sleep(0.$((40 - 10 * n))); assert app.hot()" &&
		echo "def test_cold$n(): time.sleep(0.$((39 - 9 * n)))" || return 1
	done >>test_app.py && commit_all && NODE=1 git tia record &&
	swap app.py "return LIMIT" "return LIMIT + 1" && commit_all && spread_of test_hot
'

test_expect_success 'so are those that a change at import selects' '
	git reset -q --hard HEAD^ && swap app.py "= 1" "= 2" && commit_all && spread_of test_hot
'

test_expect_success 'a shallow clone takes the map that fits its tree, and not the newest' '
	new_project fitting && echo "[pytest]" >pytest.ini && commit_all && git tia record &&
	git checkout -q -b mine && git commit -q --allow-empty -m between && edit_add && commit_all &&
	git checkout -q -b other main && echo "xfail_strict = true" >>pytest.ini && commit_all &&
	git tia record && git clone -q --depth 1 -b mine "file://$PWD" ../shallow &&
	git -C ../shallow tia run --remote origin --list >../out 2>../err &&
	lines_are ../out test_calc.py::test_add && grep "map from $(git rev-parse main | cut -c1-7)" ../err
'

test_expect_success 'of two that fit as well, it takes that of its parent' '
	git checkout -q -b both main && edit_add && echo "xfail_strict = true" >>pytest.ini && commit_all &&
	git tia record && git checkout -q -b child main && edit_add && commit_all &&
	git clone -q --depth 1 -b child "file://$PWD" ../tied &&
	git -C ../tied tia run --remote origin --list >../out && lines_are ../out test_calc.py::test_add
'

test_done
