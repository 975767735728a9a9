#!/bin/sh

test_description='the native recorder: programs, launchers, and where it cannot be loaded'

. ./test-lib.sh

# compile OUTPUT [FLAG...]: builds the C source on standard input.
compile() {
	output=$1
	shift
	cc -x c - -o "$output" "$@"
}

# new_children NAME COMMAND...: a project with a test for each command, which is its id.
new_children() {
	new_project "$1" && shift && echo one >word.txt && printf '%s\n' '*.so' 'tool*' >>.gitignore &&
		{
			printf 'import subprocess, pytest\n@pytest.mark.parametrize("command", ['
			printf '"%s", ' "$@"
			printf '])\ndef test_child(command): subprocess.run(command.split(), check=True)\n'
		} >test_child.py
}

reader='#include <stdio.h>
int main(void) { return !fopen("word.txt", "r"); }'

echo 'int main(void) { return 0; }' >empty.c
cc empty.c -static -o empty 2>/dev/null && test_set_prereq STATIC
cc empty.c -fsanitize=address -o empty 2>/dev/null && ./empty && test_set_prereq ASAN

test_expect_success 'its parts work by themselves' '
	"$TIA_BUILD_DIR/t/properties/recorder"
'

test_expect_success 'tests cannot tell that it is there' '
	new_repo unnoticed &&
	cp "$TIA_SOURCE_DIR/t/t0051/app.txt" app.py &&
	cp "$TIA_SOURCE_DIR/t/t0051/test_unnoticed.txt" test_unnoticed.py &&
	printf "import app\nclass Late:\n    size = app.square(4)\n" >late.py &&
	printf "import warnings\nwarnings.warn(\"old\", stacklevel=2)\n" >old.py &&
	commit_all && pytest -q && git tia record -- -q 2>../err && ! grep "could not" ../err
'

test_expect_success 'a followed child runs only for what it has read' '
	new_children followed "uname -s" "git --version" "cat word.txt" "./tool" &&
	echo "$reader" | compile tool && commit_all && git tia record && selects &&
	edit_add && selects test_calc.py::test_add && git checkout -q . &&
	echo two >word.txt &&
	selects "test_child.py::test_child[cat word.txt]" "test_child.py::test_child[./tool]"
'

test_expect_success STATIC 'a static program runs on any change, unless tia.harmless names it' '
	new_children static "../tool" && echo "$reader" | compile ../tool -static && commit_all &&
	git tia record && selects && edit_add &&
	selects test_calc.py::test_add "test_child.py::test_child[../tool]" &&
	git config tia.harmless tool && git checkout -q . && git tia record && edit_add &&
	selects test_calc.py::test_add
'

test_expect_success STATIC 'a static program sees only what it is given' '
	new_repo static-variables &&
	echo "int main(int n, char **a, char **e) { return e[0] != 0; }" | compile ../bare -static &&
	printf "import subprocess\ndef test_a(): subprocess.run(\"../bare\", env={}, check=True)\n" >test_a.py &&
	commit_all && git tia record
'

test_expect_success ASAN 'a program with the shared runtime of ASan still starts' '
	new_children sanitized "./tool" && cp ../empty tool && commit_all && git tia record &&
	edit_add && selects test_calc.py::test_add "test_child.py::test_child[./tool]"
'

test_expect_success 'a library is found by its loader'\''s own path, and is a dependency' '
	new_children libraries "./tool" "./tool-linked" &&
	echo "int answer(void) { return 0; }" | compile libanswer.so -shared -fPIC &&
	compile tool -Wl,--enable-new-dtags,-rpath,\$ORIGIN -ldl <<-\EOF &&
		#include <dlfcn.h>
		int main(void) { return !dlopen("libanswer.so", RTLD_NOW); }
	EOF
	echo "int answer(void); int main(void) { return answer(); }" |
	compile tool-linked -L. -lanswer -Wl,-rpath,\$ORIGIN &&
	commit_all && git tia record && selects &&
	echo "int answer(void) { return 1; }" | compile libanswer.so -shared -fPIC &&
	selects "test_child.py::test_child[./tool]" "test_child.py::test_child[./tool-linked]"
'

test_expect_success 'a program that connects to a server runs on any change' '
	new_children client "./tool" &&
	compile tool <<-\EOF &&
		#include <sys/socket.h>
		#include <sys/un.h>
		int main(void)
		{
			struct sockaddr_un server = {AF_UNIX, "absent"};
			return !connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&server, sizeof server);
		}
	EOF
	commit_all && git tia record && selects && edit_add &&
	selects test_calc.py::test_add "test_child.py::test_child[./tool]"
'

test_expect_success 'a name that is not UTF-8 is not lost' '
	new_project bytes && echo one >"$(printf "caf\351")" &&
	printf "def test_a(): open(b\"caf\\\\xe9\").close()\n" >test_bytes.py &&
	commit_all && git tia record && echo two >"$(printf "caf\351")" && selects test_bytes.py::test_a
'

test_expect_success 'a hot __getitem__ is seen in each test' '
	new_repo subscripts &&
	printf "class Row:\n    def __getitem__(self, n): return n\ndef total(row): return sum([row[n] for n in range(500)])\n" >app.py &&
	printf "import app\ndef test_a(): app.total(app.Row())\ndef test_b(): app.total(app.Row())\n" >test_app.py &&
	commit_all && git tia record && swap app.py "return n" "return +n" &&
	selects test_app.py::test_a test_app.py::test_b
'

# new_wrapped NAME: a project whose tia.command is the script on standard input.
new_wrapped() {
	new_project "$1" && { echo '#!/bin/sh' && cat; } >check && chmod +x check &&
		git config tia.command ./check &&
		printf 'import os\ndef test_region(): os.environ.get("REGION")\n' >test_region.py
}

test_expect_success 'a wrapper is compared by the variables that it sets' '
	new_wrapped variables <<-\EOF &&
		. ./settings
		echo start >>../starts
		REGION=$PREFIX$AREA exec pytest "$@"
	EOF
	echo AREA=eu >settings && commit_all && git tia record && rm ../starts &&
	selects && ! test -e ../starts &&
	echo "# A comment." >>settings && selects &&
	(export UNRELATED=1 && selects) &&
	(export PREFIX=north- && selects test_region.py::test_region) &&
	echo AREA=us >settings && selects test_region.py::test_region
'

test_expect_success 'and by the arguments that it adds' '
	new_wrapped arguments <<-\EOF &&
		pytest $(cat options) "$@"
	EOF
	echo -q >options && commit_all && git tia record -- -x && selects &&
	echo "-W error" >options && git tia select >../out &&
	grep "arguments that tia.command gives pytest changed" ../out
'

test_expect_success 'a test that reads what a wrapper has made depends on what that has read' '
	new_wrapped made <<-\EOF &&
		sed s/^/v/ version.txt >built.txt
		exec pytest "$@"
	EOF
	echo 1 >version.txt && echo built.txt >>.gitignore &&
	printf "def test_built(): open(\"built.txt\").close()\n" >test_built.py &&
	commit_all && git tia record && selects && echo 2 >version.txt && selects test_built.py::test_built
'

test_expect_success 'that holds for a module too, which all tests then depend on' '
	new_wrapped compiled <<-\EOF &&
		"$(sed -n "1s/^#!//p" "$(command -v pytest)")" -c "import py_compile as p; p.compile(\"rate.txt\", \"rate.pyc\")"
		exec pytest "$@"
	EOF
	echo "RATE = 1" >rate.txt && echo rate.pyc >>.gitignore && echo "import rate" >>test_calc.py &&
	commit_all && git tia record && selects && echo "RATE = 2" >rate.txt &&
	selects test_calc.py::test_add test_calc.py::test_mul test_region.py::test_region
'

test_expect_success 'all tests depend on what a script around pytest reads in their process' '
	new_project around && echo 1 >level.txt && write check.py <<-\EOF &&
		import os, sys
		LEVEL = open("level.txt").read(), os.environ.get("LEVEL")
		import pytest
		sys.exit(pytest.main())
	EOF
	git config tia.command "$(sed -n "1s/^#!//p" "$(command -v pytest)") check.py" &&
	commit_all && git tia record && selects &&
	(export UNRELATED=1 && selects) &&
	(export LEVEL=1 && selects test_calc.py::test_add test_calc.py::test_mul) &&
	echo 2 >level.txt && selects test_calc.py::test_add test_calc.py::test_mul
'

test_expect_success STATIC 'a static launcher hands the recorder on' '
	new_project static-launcher &&
	compile ../launcher -static <<-\EOF &&
		#include <unistd.h>
		int main(int n, char **words) { return execvp(words[1], words + 1); }
	EOF
	git config tia.command "../launcher pytest" && git tia record && selects && edit_add &&
	selects test_calc.py::test_add
'

test_expect_success 'the user'\''s own LD_PRELOAD is kept' '
	new_repo preloaded &&
	printf "import os\ndef test_a(): assert os.environ[\"LD_PRELOAD\"] == \"libm.so.6\"\n" >test_a.py &&
	commit_all && LD_PRELOAD=libm.so.6 git tia record
'

test_expect_success 'it is loaded from a folder whose name the loader would split' '
	mkdir "$HOME/a b:c" && cp "$TIA_BUILD_DIR/git-tia/git-tia" "$TIA_BUILD_DIR/git-tia/recorder.so" "$HOME/a b:c" &&
	new_project odd-folder && "$HOME/a b:c/git-tia" record && edit_add && selects test_calc.py::test_add
'

test_expect_success 'where it is not loaded, that is said once, and no test is skipped' '
	mkdir "$HOME/alone" && cp "$TIA_BUILD_DIR/git-tia/git-tia" "$HOME/alone" && : >"$HOME/alone/recorder.so" &&
	new_project blind && "$HOME/alone/git-tia" record 2>../err &&
	grep -c "could not be loaded" ../err >../said && lines_are ../said 1 &&
	selects test_calc.py::test_add test_calc.py::test_mul &&
	break_add && test_expect_code 1 "$HOME/alone/git-tia" run &&
	git checkout -q . && git tia run && selects
'

test_expect_success 'a test can start a subinterpreter, and then runs after any change' '
	new_project subinterpreter && write test_inner.py <<-\EOF &&
		import importlib, sys
		def test_inner():
		    name = "_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters"
		    interpreters = importlib.import_module(name)
		    for _ in range(3):
		        inner = interpreters.create()
		        assert not interpreters.run_string(inner, "import json; json.JSONEncoder.indent = 1")
		        interpreters.destroy(inner)
	EOF
	commit_all && git tia record -- -q && echo notes >NEWS && selects test_inner.py::test_inner
'

test_done
