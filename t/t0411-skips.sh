#!/bin/sh
test_description='a skip stands only while all that decided it is observed'
. ./test-lib.sh

SERVICE=$scratch/service
export SERVICE

# retried [NAME...]: exactly these tests and files are selected now.
retried() {
	git tia select --format list | sed "s/.*::test_//" >../out && lines_are ../out "$@"
}

new_service_project() {
	new_repo "$1" && write service.py <<-'EOF'
		import os, socket


		def is_up():
		    with socket.socket(socket.AF_UNIX) as client:
		        return client.connect_ex(os.environ["SERVICE"]) == 0
	EOF
}

test_expect_success 'skips that the source, the interpreter, a variable or a file decides stand' '
	new_repo observed && write conftest.py <<-\EOF && write test_skips.py <<-\EOF &&
		import pytest
		def pytest_addoption(parser): parser.addoption("--slow", action="store_true")
		def pytest_collection_modifyitems(config, items):
		    for item in items:
		        if "slow" in item.name and not config.getoption("--slow"):
		            item.add_marker(pytest.mark.skip(reason="slow"))
	EOF
		import os, pathlib, sys, time, unittest, pytest
		IS_WINDOWS = sys.platform.startswith("win")
		@pytest.mark.skip(reason="always")
		def test_plain(): time.time()
		@pytest.mark.skipif(not IS_WINDOWS, reason="platform")
		def test_platform(): time.time()
		@pytest.mark.skipif(not os.environ.get("WANTED"), reason="variable")
		def test_variable(): pass
		def test_file():
		    if not pathlib.Path("big.csv").exists(): pytest.skip()
		def test_import(): pytest.importorskip("absent_library"); time.time()
		@pytest.mark.xfail
		def test_expected(): assert time.time() < 0
		@pytest.mark.xfail(strict=True)
		def test_strict(): assert 1 + 1 == 3
		def test_slow(): pass
		@unittest.skipIf(sys.version_info > (3,), "version")
		class TestOld(unittest.TestCase):
		    def test_old(self): time.time()
	EOF
	printf "import pytest\npytest.importorskip(\"absent_library\")\n" >test_module.py &&
	printf "import sys, pytest\nif sys.platform: pytest.skip(allow_module_level=True)\n" >test_other.py &&
	commit_all && git tia record && git tia run 2>&1 | grep "nothing to run" &&
	(WANTED=1 && export WANTED && retried variable) &&
	echo 1 >big.csv && retried file
'

test_expect_success 'those that a socket, a clock, a program or C code may decide are tried again' '
	new_service_project unobserved && write test_skips.py <<-\EOF &&
		import ctypes, datetime, os, random, shutil, unittest, pytest, service
		@pytest.fixture
		def db():
		    if not service.is_up(): pytest.skip("down")
		@pytest.fixture(scope="module")
		def shared_db():
		    if not service.is_up(): pytest.skip("down")
		def test_fixture(db): pass
		def test_first_user(shared_db): pass
		def test_second_user(shared_db): pass
		def test_imperative():
		    if not service.is_up(): pytest.xfail("down")
		@pytest.mark.xfail
		def test_expected(): assert service.is_up()
		@pytest.mark.xfail(strict=True)
		def test_strict(): assert os.getpid() < 0
		IS_EARLY = datetime.date.today().year < 3000
		@pytest.mark.skipif(IS_EARLY, reason="clock")
		def test_clock(): pass
		@pytest.mark.skipif(not shutil.which("absent-program"), reason="program")
		def test_program(): pass
		@pytest.mark.skipif("os.cpu_count()", reason="string")
		def test_string(): pass
		def test_native():
		    if ctypes.CDLL(None).getpid(): pytest.skip()
		class TestCase(unittest.TestCase):
		    def test_chance(self):
		        if random.random() < 2: self.skipTest("chance")
		def test_spared(): assert not service.is_up()
		@pytest.mark.skip(reason="always")
		def test_spared_skip(): pass
	EOF
	commit_all && git tia record && git tia explain test_fixture | grep "not observed" &&
	retried fixture first_user second_user imperative expected strict clock program string native chance
'

test_expect_success 'so are those that call such code by another name' '
	new_repo alias && write test_skips.py <<-\EOF && commit_all && git tia record &&
		import functools, os, sys, time, pytest
		now = time.time
		later = functools.partial(time.time)
		library = pytest.importorskip("time")
		only_old = pytest.mark.skipif(str(sys.hexversion) > "0", reason="version")
		@pytest.mark.skipif(now() > 0, reason="clock")
		def test_alias(): pass
		@pytest.mark.skipif(later() > 0, reason="clock")
		def test_partial(): pass
		@pytest.mark.skipif(getattr(os, "geteuid")() >= 0, reason="user")
		def test_getattr(): pass
		@pytest.mark.skipif(library.time() > 0, reason="clock")
		def test_library(): pass
		def test_local():
		    clock = time.time
		    if clock() > 0: pytest.skip()
		def test_local_library():
		    if pytest.importorskip("time").time() > 0: pytest.skip()
		@only_old
		def test_spared(): pass
		def test_spared_too():
		    pytest.importorskip("time")
		    if os.name == "posix" and sys.version_info[0] > 2: pytest.skip()
	EOF
	retried alias partial getattr library local local_library
'

test_expect_success 'a service that comes up lets its test fail the push' '
	new_service_project late && write test_db.py <<-\EOF && commit_all && git tia install &&
		import pytest, service
		def test_query():
		    if not service.is_up(): pytest.skip("down")
		    assert False
	EOF
	git init -q --bare ../late.git && git tia run && mkfifo ../ready &&
	{ python3 -c "
import os, socket, time
server = socket.socket(socket.AF_UNIX)
server.bind(os.environ[\"SERVICE\"])
server.listen()
print(flush=True)
time.sleep(120)" >../ready & } && test_when_finished "kill $! && rm \"$SERVICE\"" && read -r _ <../ready &&
	test_must_fail git push ../late.git main 2>../err && grep "test_db.py::test_query" ../err
'

test_expect_success 'what a hook has found out before the tests may decide any skip' '
	new_service_project hook && write conftest.py <<-\EOF && write test_db.py <<-\EOF &&
		import os, service
		def pytest_configure(): os.environ["DB_IS_UP"] = "1" * service.is_up()
	EOF
		import os, pytest
		@pytest.mark.skipif(not os.environ["DB_IS_UP"], reason="down")
		def test_query(): pass
		def test_spared(): pass
	EOF
	commit_all && git tia record && retried query
'

test_expect_success 'or deselect a test, which runs once the service is up' '
	new_service_project deselected && write conftest.py <<-\EOF && write test_db.py <<-\EOF &&
		import os, service
		def pytest_collection_modifyitems(items):
		    if not service.is_up() and os.umask(0o22) == 0o22: items.pop()
	EOF
		def test_spared(): pass
		def test_query(): assert False
	EOF
	commit_all && umask 022 && git tia record && git tia run && (umask 077 && test_expect_code 1 git tia run)
'

test_expect_success 'a file that skips itself on a clock is collected again' '
	new_repo module && echo "def test_spared(): pass" >test_other.py && write test_db.py <<-\EOF &&
		import time, pytest
		if time.time() > 0: pytest.skip("late", allow_module_level=True)
		def test_query(): pass
	EOF
	commit_all && git tia record && retried test_db.py && git tia run && retried test_db.py &&
	swap test_db.py "> 0" "< 0" && git tia run && retried
'

test_expect_success 'a file that is ignored while a service is down is looked for again' '
	new_service_project ignored && echo "def test_spared(): pass" >test_other.py && write conftest.py <<-\EOF &&
		import os, service
		collect_ignore = []
		if not service.is_up() and os.umask(0o22) == 0o22: collect_ignore.append("test_db.py")
	EOF
	echo "def test_query(): assert False" >test_db.py && commit_all && umask 022 &&
	git tia record && git tia run && (umask 077 && test_expect_code 1 git tia run)
'

test_expect_success 'so is one that a hook ignores on something unobserved, and no other' '
	git rm -q conftest.py && write conftest.py <<-\EOF && commit_all &&
		import os
		def pytest_ignore_collect(collection_path):
		    return collection_path.name == "test_db.py" and os.umask(0o22) == 0o22 or None
	EOF
	git tia record && (umask 077 && test_expect_code 1 git tia run) &&
	printf "import sys\ncollect_ignore = [\"test_db.py\"] if sys.platform else []\n" >conftest.py &&
	git tia record && git tia run 2>&1 | grep "nothing to run"
'

test_expect_success 'a decorator may call a module that it does not name' '
	new_repo computed && write test_skips.py <<-\EOF && commit_all && git tia record &&
		import importlib.util, sys, pytest
		@pytest.mark.skipif(importlib.import_module("time").time() > 0, reason="clock")
		def test_imported(): pass
		@pytest.mark.skipif(__import__("time").time() > 0, reason="clock")
		def test_builtin(): pass
		@pytest.mark.skipif(sys.modules["time"].time() > 0, reason="clock")
		def test_table(): pass
		@pytest.mark.skipif(importlib.import_module("sys").maxsize > 0, reason="size")
		def test_spared(): pass
	EOF
	retried imported builtin table
'

test_expect_success 'a test that skips itself without its prerequisite runs again with it' '
	new_project steps && write conftest.py <<-\EOF && write test_steps.py <<-\EOF &&
		import pytest
		def pytest_configure(config): config.addinivalue_line("markers", "step: a step")
		def pytest_runtest_makereport(item, call):
		    if call.when == "call" and not call.excinfo: setattr(item.session, item.name, True)
		def pytest_runtest_setup(item):
		    for mark in item.iter_markers("step"):
		        if not all(hasattr(item.session, name) for name in mark.args): pytest.skip("too early")
	EOF
		import calc, pytest
		def test_near(): pass
		@pytest.mark.step("test_near", "test_far")
		def test_last(): assert calc.sub(2, 1) == 1
	EOF
	printf "import pytest\n@pytest.mark.step\ndef test_far(): pass\n" >test_early.py &&
	echo "def sub(a, b): return a - b" >>calc.py && commit_all && git tia record && retried &&
	swap calc.py "a - b" "b - a" && git tia run -- -k last && test_expect_code 1 git tia run &&
	test_expect_code 1 git tia run && swap calc.py "b - a" "-b + a" && git tia run >../out && grep "3 passed" ../out && retried
'

test_done
