#!/bin/sh
test_description='plans that are inferred from imports'
. ./test-lib.sh

# selects FILE [TEST...]: an edit to the file selects exactly these, and is then undone.
selects() {
	mkdir -p "$(dirname "$1")" && echo '# edit' >>"$1" && shift && selection_is "$@"
}

selection_is() {
	git tia select --static --format args >../out 2>../err
	status=$?
	git reset -q --hard && git clean -qfd && test $status = 0 && lines_are ../out "$@"
}

# case_of NAME TEXT: the module shop.NAME, and a test file that holds the text.
case_of() {
	write "src/shop/$1.py" </dev/null && printf '%b\n' "$2" | write "tests/test_$1.py"
}

test_expect_success 'set up' '
	new_repo imports && git config tia.fullShare 100 &&
	write src/shop/__init__.py </dev/null &&
	case_of plain "import os, shop.plain as p" &&
	case_of listed "from shop import (\n    # a comment\n    listed as l,\n)" &&
	case_of late "def test_it():\n    from shop.late import x" &&
	case_of literal "importlib.import_module(\"shop.literal\")" &&
	case_of anchored "import_module(\".anchored\", package=\"shop\")" &&
	case_of patched "mock.patch(\"shop.patched.now\")" &&
	case_of child "run([python, \"-c\", \"import sys; import shop.child\"])" &&
	case_of program "run(\"python -m shop.program --help\", shell=True)" &&
	case_of plugin "pytest_plugins = [\"shop.plugin\"]" &&
	case_of deep "import shop.deep" && echo "from . import inner" >src/shop/deep.py &&
	echo "from .sub.leaf import *" >src/shop/inner.py &&
	echo "from .exported import thing" | write src/shop/sub/__init__.py &&
	echo "from ..base import x" >src/shop/sub/leaf.py &&
	touch src/shop/sub/exported.py src/shop/base.py &&
	commit_all
'

for name in plain listed late literal anchored patched child program plugin; do
	test_expect_success "a module selects the test that reaches it: $name" "
		selects src/shop/$name.py tests/test_$name.py
	"
done

test_expect_success 'relative, star and re-exporting imports are followed' '
	selects src/shop/base.py tests/test_deep.py &&
	selects src/shop/sub/exported.py tests/test_deep.py
'

test_expect_success 'explain shows the route' '
	echo "# edit" >>src/shop/base.py &&
	git tia explain tests/test_deep.py::test_any >../out &&
	git tia explain tests/test_plain.py >>../out && git checkout -q . &&
	lines_are ../out "tests/test_deep.py is selected, as inferred from imports" \
		"  src/shop/base.py: changed" \
		"  -> src/shop/sub/leaf.py:1: imports src/shop/base.py" \
		"  -> src/shop/inner.py:1: imports src/shop/sub/leaf.py" \
		"  -> src/shop/deep.py:1: imports src/shop/inner.py" \
		"  -> tests/test_deep.py:1: imports src/shop/deep.py" \
		"tests/test_plain.py is reached by no change, as inferred from imports"
'

test_expect_success 'a removed or renamed module selects those that still import it' '
	git rm -q src/shop/base.py && selection_is tests/test_deep.py &&
	git rm -q tests/test_plain.py && selection_is
'

test_expect_success 'comments, docstrings and TYPE_CHECKING import nothing' '
	write tests/test_quiet.py <<-\EOF &&
		"""Not to be done:
		import shop.plain
		"""
		# import shop.plain
		import typing
		if typing.TYPE_CHECKING:
		    import shop.plain
		else:
		    import shop.late
	EOF
	commit_all &&
	selects src/shop/plain.py tests/test_plain.py &&
	selects src/shop/late.py tests/test_late.py tests/test_quiet.py &&
	git reset -q --hard HEAD~
'

test_expect_success 'a name counts for what it was imported as, and not for how it is spelled' '
	printf "import flags\nif flags.TYPE_CHECKING:\n    import shop.plain\n" >tests/test_a.py &&
	printf "from flags import TYPE_CHECKING\nif TYPE_CHECKING:\n    import shop.plain\n" >tests/test_b.py &&
	printf "from importlib import import_module as load\nload(\"shop.\" + name)\n" >tests/test_c.py &&
	commit_all &&
	selects src/shop/plain.py tests/test_a.py tests/test_b.py tests/test_c.py tests/test_plain.py &&
	git reset -q --hard HEAD~
'

test_expect_success 'a BOM, CRLF, Latin-1, nested quotes and a syntax error hide no import' '
	printf "\357\273\277import shop.plain\r\n" >"tests/test_a é.py" &&
	printf "# caf\351\rfrom shop \134\r  import plain\r" >tests/test_b.py &&
	printf "x = f\"{d[\"(\"]}\"\nraise a from b\nimport shop.plain\n" >tests/test_c.py &&
	printf "def (:\n  \"open\nimport shop.plain" >tests/test_d.py &&
	commit_all &&
	selects src/shop/plain.py "tests/test_a\ é.py" tests/test_b.py tests/test_c.py \
		tests/test_d.py tests/test_plain.py &&
	git reset -q --hard HEAD~
'

test_expect_success 'namespace packages, helpers beside tests and computed names are found' '
	write src/acme/tools/saw.py </dev/null && touch tests/helper.py &&
	write src/shop/backends/disk.py </dev/null &&
	printf "import acme.tools.saw, helper\nimport_module(f\"shop.backends.{name}\")\n" \
		>tests/test_more.py &&
	commit_all &&
	selects src/acme/tools/saw.py tests/test_more.py &&
	selects tests/helper.py tests/test_more.py &&
	selects src/shop/backends/disk.py tests/test_more.py
'

test_expect_success 'a conftest, and what it imports, selects the tests below it' '
	echo "import shop.late" | write tests/db/conftest.py && touch tests/db/test_db.py &&
	commit_all &&
	selects tests/db/conftest.py tests/db/test_db.py &&
	selects src/shop/late.py tests/db/test_db.py tests/test_late.py
'

test_expect_success 'documentation selects only the tests that name it' '
	echo "open(\"README.md\")" >tests/test_readme.py && touch README.md && commit_all &&
	selects docs/index.rst && selects NEWS.md && selects README.md tests/test_readme.py
'

for file in pyproject.toml uv.lock requirements.txt conftest.py .github/workflows/ci.yml \
	.gitlab-ci.yml deploy.sh CHANGE_RATES.json test/rates.json; do
	test_expect_success "everything runs for $file" "
		selects $file :all && grep 'no subset is vouched for: $file: added' ../err
	"
done

test_expect_success 'data, or a module that no test imports, is unknown and not untested' '
	git config --unset tia.fullShare && test_when_finished "git config tia.fullShare 100" &&
	selects src/shop/orphan.py :all && selects src/shop/prompt.md :all
'

test_expect_success 'a test*.txt is a test only if it holds doctests' '
	git config --unset tia.fullShare && test_when_finished "git config tia.fullShare 100" &&
	echo ">>> 1" >tests/test_guide.txt && selection_is tests/test_guide.txt &&
	selects tests/test_input.txt :all
'

test_expect_success 'the files that a sparse checkout lacks have not changed' '
	git sparse-checkout set --no-cone "/*" "!/src/shop/late.py" &&
	test_when_finished "git sparse-checkout disable" &&
	selects src/shop/base.py tests/test_deep.py
'

test_expect_success 'a change that reaches more than tia.fullShare runs everything' '
	test_when_finished "git config tia.fullShare 100" &&
	git config tia.fullShare 10 &&
	selects src/shop/plain.py tests/test_plain.py && selects src/shop/late.py :all &&
	git config tia.fullShare most &&
	test_expect_code 128 git tia select --static 2>../err && grep "bad value .most" ../err
'

test_expect_success 'tia.always, tia.ignore, tia.fullOn and declared dependencies apply' '
	test_when_finished "git config --remove-section tia && git config tia.fullShare 100" &&
	printf "@pytest.mark.smoke\ndef test_it(): pass\n" >tests/test_smoke.py && commit_all &&
	git config tia.ignore deploy.sh && selects deploy.sh &&
	git config tia.fullOn "*.md" && selects NEWS.md :all &&
	git config tia.api.path "services/api/*" && git config tia.api.test tests/db &&
	selects services/api/main.go tests/db/test_db.py &&
	git config tia.always mark:smoke && git config --add tia.always "*/test_late.py::test_it" &&
	selects docs/index.rst tests/test_late.py tests/test_smoke.py
'

test_expect_success "pytest's settings decide what is a test and where modules are" '
	new_repo settings && git config tia.fullShare 100 &&
	printf "\357\273\277[pytest]\r\npython_files = check_*.py\r\ntestpaths = checks\r\n" >pytest.ini &&
	printf "pythonpath = lib/app\r\naddopts = -p extra --doctest-glob=*.rst\r\n" >>pytest.ini &&
	write lib/app/__init__.py </dev/null && touch lib/app/tool.py lib/app/extra.py &&
	echo "import tool" | write checks/check_tool.py && touch checks/check_other.py &&
	echo "import tool" | write elsewhere/check_tool.py &&
	echo ">>> import tool" >checks/guide.rst &&
	commit_all &&
	selects lib/app/tool.py checks/check_tool.py checks/guide.rst &&
	selects lib/app/extra.py checks/check_other.py checks/check_tool.py checks/guide.rst
'

test_expect_success 'a settings file that does not parse runs everything, and is named' '
	echo "[project" | write other/pyproject.toml && commit_all &&
	selects lib/app/tool.py :all && grep "other/pyproject.toml: cannot be read" ../err
'

test_expect_success '--source-root overrides the layout, from any directory' '
	new_repo roots && git config tia.fullShare 100 &&
	write one/tool.py </dev/null && write two/tool.py </dev/null &&
	echo "import tool" | write tests/test_tool.py && echo "import two.tool" >tests/test_two.py &&
	commit_all && echo "# edit" >>two/tool.py &&
	git tia select --format list >../out && lines_are ../out tests/test_tool.py tests/test_two.py &&
	git -C tests tia select --format args --source-root ../one --source-root .. >../out &&
	lines_are ../out test_two.py &&
	test_expect_code 128 git tia select --source-root absent 2>../err && grep absent ../err &&
	test_expect_code 129 git tia select --level file
'

test_done
