#!/bin/sh

test_description='audits, order checks and priorities'

. ./test-lib.sh

test_expect_success 'an audit passes when the plan misses nothing' '
	new_project audited &&
	printf "import os\ndef test_hidden(): assert os.system(\"grep -q ok flag\") == 0\n" >test_hidden.py &&
	echo ok >flag &&
	commit_all &&
	git tia record &&
	edit_add &&
	git tia audit >../out &&
	grep "3 passed" ../out &&
	grep "0 of 0 failures escaped" ../out
'

test_expect_success 'an audit reports the failure that the plan would have skipped' '
	echo no >flag &&
	test_expect_code 1 git -c tia.ignore=flag tia audit >../out &&
	grep "^escaped: test_hidden.py::test_hidden" ../out &&
	git tia status >../out &&
	grep "^audits: *2,.* 1 failure escaped" ../out
'

test_expect_success 'a failure inside the plan is no escape' '
	test_expect_code 1 git tia audit >../out &&
	grep "0 of 1 failure escaped" ../out
'

# recorded_commit COMMAND...: as the default branch's job records each commit, red or not.
recorded_commit() {
	"$@" && commit_all && test_might_fail git tia record && short=$(git rev-parse HEAD | cut -c1-7)
}

test_expect_success 'an audit judges the plans that let the latest commits in' '
	new_project nightly && git config tia.ignore "*.txt" && echo ok >flag.txt &&
	echo "def test_flag(): assert \"ok\" in open(\"flag.txt\").read()" >test_flag.py &&
	recorded_commit true && recorded_commit swap flag.txt ok no && culprit=$short &&
	recorded_commit break_add && test_expect_code 1 git tia audit >../out &&
	grep ^escaped ../out >../escapes &&
	lines_are ../escapes "escaped: test_flag.py::test_flag, from the plan for $culprit" &&
	grep "1 of 2 failures escaped" ../out
'

test_expect_success 'also for a failure that has been mended since, unless a plan is named' '
	git checkout -q HEAD~2 -- . && recorded_commit true && test_expect_code 1 git tia audit >../out &&
	grep "3 passed" ../out && grep "test_flag, from the plan for $culprit" ../out &&
	git tia audit --since HEAD
'

test_expect_success 'a clone of one commit judges that one, and says where its history ends' '
	git branch culprit "$culprit" && git clone -q --depth 1 -b culprit "file://$PWD" ../cut &&
	git -C ../cut tia fetch && test_expect_code 1 git -C ../cut -c "tia.ignore=*.txt" tia audit >../out 2>../err &&
	grep "from the plan for $culprit" ../out && grep "history here ends at $culprit" ../err
'

test_expect_success 'the reverse check marks the tests that depend on order, and only those' '
	new_project ordered &&
	write test_order.py <<-\EOF &&
		import functools
		seen = []
		@functools.cache
		def slow(): return 1
		def test_writes(): seen.append(slow())
		def test_reads(): assert slow() and seen
	EOF
	commit_all &&
	git tia record --reverse-check 2>../err &&
	grep "1 unstable test" ../err &&
	selects test_order.py::test_reads &&
	git tia record &&
	selects test_order.py::test_reads
'

test_expect_success '--prioritize puts failures first, then the nearest, then the quickest' '
	new_repo ranked &&
	printf "A = 1\ndef near(): return 1\ndef far(): return A\n" >app.py &&
	write test_all.py <<-\EOF &&
		import app, time
		def test_spared(): pass
		def test_far(): assert app.far()
		def test_slow(): time.sleep(0.3); assert app.near()
		def test_quick(): assert app.near()
		def test_failed(): assert False
	EOF
	commit_all &&
	test_expect_code 1 git tia record &&
	swap app.py "A = 1" "A = 2" &&
	swap app.py "return 1" "return 2" &&
	git tia select --prioritize --all | sed s/.*::test_// >../out &&
	lines_are ../out failed quick slow far spared &&
	test_expect_code 1 git tia run --prioritize -- -x >../out &&
	grep "1 failed, 1 deselected" ../out
'

test_expect_success 'a lookup by a computed name selects its test' '
	new_repo dynamic &&
	echo "LIMIT = 1" >app.py &&
	printf "import app\ndef test_lookup(name=\"LIMIT\"): assert getattr(app, name)\n" >test_app.py &&
	commit_all &&
	git tia record &&
	swap app.py 1 2 &&
	selects test_app.py::test_lookup
'

test_done
