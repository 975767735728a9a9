#!/bin/sh

test_description='a selective run reports the coverage of a full run'

. ./test-lib.sh
. "$TIA_SOURCE_DIR/t/lib-coverage.sh"
. "$TIA_SOURCE_DIR/t/lib-whole-report.sh"

test_expect_success 'every kind of report equals that of a full run' '
	measured_project kinds --cov-branch --cov-report=term-missing --cov-report=xml:../xml \
		--cov-report=lcov:../lcov --cov-report=html:../html &&
	swap app.py "return 1" "one = 1
    return one" && runs_whole 1 && sed -n "/^Name/,/^TOTAL/p" ../out >../term &&
	rm -r ../xml ../lcov ../html && runs_whole 0 &&
	reports_of git tia run >../selective && reports_of pytest >../full &&
	grep "^app.py .* 100%" ../term && test_cmp ../full ../selective
'

test_expect_success THOROUGH 'lines follow their function past comments, docstrings and new code' '
	measured_project moved --cov-branch &&
	{ printf "\"\"\"A\n\nmodule.\"\"\"\n" && cat app.py; } >../app && cp ../app app.py &&
	runs_whole 0 && swap app.py "    if x:" "    # Why.

    if x:  # And how." && swap app.py "Of b." "Of b,

    at length." && swap app.py "def b(" "def unused():
    return 0
def b(" && runs_whole 0 &&
	swap app.py "return x + 5" "return (x +
            5)" && runs_whole 2 && grep "2  its coverage is not known" ../err
'

test_expect_success 'a deleted test takes its lines with it, and the threshold notices' '
	measured_project deleted --cov-fail-under=100 && swap test_b.py "def test_zero" "def zero" &&
	runs_whole 0 1 && grep "FAIL Required" ../out && runs_whole 0 1 &&
	git checkout test_b.py && runs_whole 0 && git rm -q test_b.py && runs_whole 0 1
'

test_expect_success THOROUGH 'a test that fails has only the lines that it came to' '
	measured_project failing && swap test_a.py "assert app" "assert 0; assert app" &&
	runs_whole 1 1 && swap test_a.py "assert 0" "assert 1" && runs_whole 1
'

test_expect_success THOROUGH 'a test whose lines are not known runs' '
	measured_project unknown && swap app.py "return 1" "return 2 - 1" &&
	git tia run -- --no-cov && runs_whole 1 && runs_whole 0 &&
	runs_whole 3 0 --cov-branch && grep "no coverage that was measured in this way" ../err &&
	runs_whole 0 0 --cov-branch &&
	git tia record -- --no-cov && runs_whole 3 && grep "recorded without coverage" ../err
'

test_expect_success THOROUGH 'a narrowed run reports what pytest alone would' '
	measured_project narrowed && runs_whole 0 0 -k test_b && runs_whole 0 0 test_a.py &&
	swap app.py "x + 5" "5 + x" && runs_whole 1 0 test_b.py::test_zero &&
	runs_whole 0 1 test_a.py --cov-fail-under=100 && runs_whole 1
'

test_expect_success THOROUGH 'the files of a package count, even if nothing imports it' '
	new_repo package && : | write src/pkg/__init__.py && echo "x = 1" >src/pkg/unused.py &&
	printf "import pkg\ndef test_it(): pass\n" >test_it.py &&
	configure_cov "--cov=pkg
pythonpath = src" && git tia record && runs_whole 0 &&
	grep unused.py ../out && ! grep -i warning ../out ../err
'

test_expect_success THOROUGH 'a shared fixture counts while any test uses it' '
	measured_files fixtures && write conftest.py <<-\EOF &&
		import pytest, app
		@pytest.fixture(scope="session")
		def shared():
		    yield app.a()
		    app.b(0)
	EOF
	echo "def test_a(shared): pass" >test_a.py && echo "def test_b(shared): pass" >test_b.py &&
	echo "def test_c(): pass" >test_c.py && configure_cov "--cov=. --cov-branch" &&
	git tia record && rm test_a.py && runs_whole 0 && rm test_b.py && runs_whole 1
'

test_expect_success THOROUGH 'what runs at import counts while anything imports the module' '
	measured_files imports && printf "import app\nif app.a():\n    X = 1\n" >lazy.py &&
	echo "def test_a(): import lazy" >test_a.py && echo "def test_c(): import lazy" >test_c.py &&
	configure_cov "--cov=. --cov-branch" && git tia record && rm test_a.py && runs_whole 1 &&
	printf "def more():\n    pass\n" >>lazy.py && runs_whole 1 &&
	swap app.py "return 1" "return 0" && runs_whole 1 && rm test_c.py && runs_whole 0
'

test_expect_success THOROUGH 'one run is enough if a fixture imports less for fewer tests' '
	measured_files fewer && echo "X = 1" >lazy.py && write conftest.py <<-\EOF &&
		import pytest
		@pytest.fixture(scope="session", autouse=True)
		def shared(request):
		    if len(request.session.items) > 2:
		        import lazy
	EOF
	echo "def test_c(): import lazy" >test_c.py && configure_cov "--cov=app --cov=lazy" &&
	git tia record && printf "def more():\n    pass\n" >>lazy.py &&
	swap app.py "return 1" "return 2 - 1" && runs_whole 2 && ! grep "running again" ../err
'

test_expect_success 'one run is enough if either of two files brings an import' '
	measured_files either && echo "import atexit; atexit.register(print)" >acts.py &&
	printf "import acts\ndef test_c(): pass\n" >test_c.py &&
	printf "import acts\ndef test_d(): pass\ndef test_e(): pass\n" >test_d.py &&
	echo "def pytest_collection_modifyitems(): pass" >conftest.py && configure_cov --cov=. &&
	git tia record && echo "MORE = 1" >>app.py && swap app.py "return 1" "return 2 - 1" &&
	runs_whole 1 && ! grep "running again" ../err
'

test_expect_success 'another test fills a cache once the first is gone' '
	new_repo caches && write app.py <<-\EOF &&
		import functools
		seen = {}
		def compute(key):
		    return key * 2
		def get(key):
		    if key in seen:
		        return seen[key]
		    seen[key] = compute(key)
		    return seen[key]
		@functools.cache
		def once():
		    return 3
	EOF
	printf "import app\ndef test_get(): app.get(1)\ndef test_once(): app.once()\n" >test_a.py &&
	cp test_a.py test_b.py && echo "def test_other(): pass" >test_c.py &&
	configure_cov "--cov=app --cov-branch" && git tia record &&
	swap test_b.py "app.get(1)" "assert app.get(1)" && runs_whole 2 &&
	mv test_a.py ../test_d.py && runs_whole 2 && cp ../test_d.py . && runs_whole 3 &&
	runs_whole 2 0 test_d.py
'

test_expect_success THOROUGH 'the contexts of the user stay as they are' '
	measured_project contexts --cov-context=test && swap app.py "return 1" "return 2 - 1" &&
	runs_whole 1 && grep "test_b.py::test_zero|run" ../selective &&
	printf "[run]\ndynamic_context = test_function\ncontext = here\n" >.coveragerc &&
	configure_cov "--cov=app -W ignore" && git tia record && runs_whole 0 &&
	grep "here|test_b.test_zero" ../selective
'

test_expect_success SYSMON 'the sysmon core gives each test its own lines' '
	measured_files sysmon && printf "[run]\ncore = sysmon\n" >.coveragerc &&
	cp test_b.py test_c.py && configure_cov --cov=app && git tia record &&
	rm test_b.py && runs_whole 0 && grep "^app.py .* 100%" ../out
'

test_expect_success 'the lines of a child process belong to its test' '
	measured_files children && write test_b.py <<-\EOF &&
		import multiprocessing, subprocess, sys, app
		def test_spawn(): subprocess.run([sys.executable, "-c", "import app; app.b(1)"], check=True)
		def test_fork():
		    child = multiprocessing.get_context("fork").Process(target=app.b, args=(0,))
		    child.start()
		    child.join()
	EOF
	printf "[run]\nconcurrency = multiprocessing\n" >.coveragerc &&
	{ ! test_have_prereq PATCHES || echo "patch = subprocess" >>.coveragerc; } &&
	configure_cov --cov=app && git tia record && runs_whole 0 &&
	grep "^app.py .* 100%" ../out && swap test_b.py "def test_fork" "def fork" && runs_whole 0
'

test_expect_success THOROUGH 'xdist records and reports the same' '
	measured_files xdist && configure_cov "--cov=app --cov-branch -p xdist.plugin" &&
	git tia record -- -n 2 && runs_whole 0 && swap app.py "return 1" "return 2 - 1" &&
	runs_whole 1 0 -n 2
'

test_expect_success THOROUGH 'coverage.py alone gets the whole data too' '
	measured_files alone && git config tia.command "python3 -m coverage run -m pytest" &&
	commit_all && git tia record && swap app.py "return 1" "return 2 - 1" &&
	git tia run >../out && grep "1 passed" ../out && dump_data >../selective &&
	python3 -m coverage run -m pytest && dump_data >../full && test_cmp ../full ../selective
'

test_expect_success THOROUGH 'shards each report their own tests, and their notes add up' '
	measured_project sharded --cov-fail-under=100 && git init -q --bare ../shards.git &&
	swap app.py "return 1" "return 2 - 1" && swap app.py "x + 5" "5 + x" && commit_all &&
	git push -q ../shards.git main && git tia push ../shards.git &&
	for shard in 1 2; do
		git clone -q ../shards.git ../shard-$shard && git -C ../shard-$shard tia fetch || return 1
	done &&
	for shard in 1 2; do
		(cd ../shard-$shard && git tia run --shard $shard/2 && git tia push &&
			dump_data >../data-$shard) || return 1
	done &&
	git tia fetch ../shards.git && runs_whole 0 &&
	! test_cmp ../full ../data-1 && LC_ALL=C sort -u ../data-1 ../data-2 | test_cmp ../full -
'

test_expect_success 'a fresh clone reports from the notes, with no key' '
	measured_project origin --cov-branch && git clone -q . ../fresh && cd ../fresh &&
	(
		GIT_TIA_KEY="that of a stranger" && git tia fetch && git tia coverage status >../out &&
		grep "100.0%" ../out && swap app.py "return 1" "return 2 - 1" && runs_whole 1
	)
'

test_expect_success 'a note has no private path, context or setting' '
	measured_files private && echo "hushed_*" >>.gitignore && echo "x = 1" >hushed_module.py &&
	write conftest.py <<-\EOF &&
		import coverage, glob, os, pytest
		@pytest.fixture
		def named():
		    coverage.Coverage.current().switch_context(os.environ["LABEL"])
		    __import__(glob.glob("hush*.py")[0][:-3])
	EOF
	echo "import app
def test_c(named): app.a()" >test_c.py && configure_cov "--cov=." && echo "x = 1" >hushed_too.py &&
	LABEL=hushed_label git tia record -- --cov="$PWD/../hushed_folder" &&
	git notes --ref tia/default show >../note && grep -a -c pytest-cov ../note &&
	! grep -a hushed ../note
'

test_expect_success 'the gate and pre-push need no report' '
	measured_project gated && git init -q --bare ../gated.git && git remote add origin ../gated.git &&
	git push -q -u origin main && git tia install && git config tia.coverage.failUnder 100 &&
	printf "def c():\n    return 3\n" >>app.py && git tia run && rm .coverage &&
	test_expect_code 1 git tia coverage check >../out && grep "app.py" ../out &&
	commit_all && echo "# not committed" >>test_b.py && test_must_fail git push &&
	echo "def test_c(): app.c()" >>test_a.py && git commit -q -m tested test_a.py && git push &&
	echo "y = 2" >never_imported.py && git config tia.command "pytest --cov=." &&
	git add never_imported.py && git commit -q -m untested && test_must_fail git push
'

test_expect_success THOROUGH 'pre-push holds the whole to its threshold, even with no test to run' '
	measured_project pushed --cov-fail-under=100 && git init -q --bare ../pushed.git &&
	git tia install && git push -q ../pushed.git main && git rm -q test_a.py && commit_all &&
	test_must_fail git push ../pushed.git main >../out 2>&1 && grep "FAIL Required" ../out
'

test_expect_success 'without coverage, a map has none and Python does not start' '
	recorded_project unmeasured && git notes --ref tia/default show >../note &&
	! grep -a Tracer ../note && git tia run 2>../err && grep "nothing to run" ../err
'

test_done
