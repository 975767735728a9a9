#!/bin/sh
test_description='settings decide what a run leaves out, and write no pass'
. ./test-lib.sh
# shellcheck source=lib-hooks.sh
. "$TIA_SOURCE_DIR/t/lib-hooks.sh"

test_expect_success 'what tia.pure has left out is run without it, though the map was recorded with it' '
	new_logged_project pure && echo "def base(): return 1" >conf.py &&
	echo "def keep(f, kept=[]): return lambda: (kept or kept.append(f()) or kept)[0]" | write ../libraries/shelf.py &&
	printf "%s\n" "import conf, shelf" "@shelf.keep" "def rate(): return conf.base()" \
		"def test_a(): assert rate()" "def test_b(): assert rate() == 1" >test_a.py &&
	commit_all && git config tia.pure shelf.keep && (
		PYTHONPATH=$SHARNESS_TRASH_DIRECTORY/libraries && export PYTHONPATH &&
		git tia record && swap conf.py 1 2 && : >"$RAN" && git tia run && git tia run && ran test_a &&
		git config --unset tia.pure && test_expect_code 1 git tia run && ran test_b
	)
'

test_expect_success 'so is what tia.ignore has left out, in data and in code' '
	new_logged_project ignored && echo ok >flag &&
	echo "def test_flag(): assert open(\"flag\").read(2) == \"ok\"" >test_flag.py &&
	commit_all && git tia record && git tia install && : >"$RAN" &&
	git config --add tia.ignore flag && git config --add tia.ignore calc.py &&
	echo no >flag && break_add && commit_all && git tia run && git tia run && ran &&
	git config --unset-all tia.ignore && test_expect_code 1 git tia run && ran test_add test_flag
'

test_expect_success 'a pass under warn stays one of its own environment' '
	new_logged_project modes && printf "import os\ndef test_a(): assert os.environ[\"MODE\"] == \"a\"\n" >test_a.py &&
	commit_all && MODE=a git tia record && MODE=b && export MODE && git config tia.environment warn &&
	edit_add && commit_all && : >"$RAN" && git tia run && ran test_add &&
	git tia run 2>../err && ran && grep "1 of the tests passed only in another environment" ../err &&
	git tia push ../modes.git && git clone -q . ../strict &&
	test_expect_code 1 git -C ../strict tia run --remote ../modes.git && ran test_a
'

test_expect_success 'an edit still selects a test that warn has left out' '
	swap test_a.py "== \"a\"" "== \"b\"" && git tia run && ran test_a
'

test_expect_success 'a run under warn leaves the note of the other environment' '
	recorded_project kept && note=$(git notes --ref tia/default list HEAD) && rm .git/tia/state.sqlite &&
	TZ=Asia/Tokyo git -c tia.environment=warn tia run &&
	test "$note" = "$(git notes --ref tia/default list HEAD)"
'

# install_library VERSION
install_library() {
	rm -rf ../site && mkdir -p "../site/dep-$1.dist-info" && echo "V = $1" >../site/dep.py &&
		printf 'Name: dep\nVersion: %s\n' "$1" >"../site/dep-$1.dist-info/METADATA" &&
		echo dep.py,, >"../site/dep-$1.dist-info/RECORD"
}

test_expect_success 'warn lets an upgrade pass that the change has nothing to do with' '
	new_logged_project pins && PYTHONPATH=$SHARNESS_TRASH_DIRECTORY/site && export PYTHONPATH &&
	printf "import dep\ndef test_a(): assert dep.V == 1\n" >test_a.py && install_library 1 &&
	commit_all && git tia record && git tia install && git config tia.environment warn &&
	install_library 20 && edit_add && echo "It uses dep." >README && commit_all &&
	selects test_calc.py::test_add
'

for pin in 'requirements.txt:dep==20' 'uv.lock:version = "20"' 'ci/libraries.list:dep>=20.0' 'deps.toml:dep = "20"'; do
	test_expect_success "but not one that ${pin%%:*} makes, also after post-commit" '
		test_when_finished "git reset -q --hard HEAD^" &&
		echo "${pin#*:}" | write "${pin%%:*}" && git tia select --format list >../out &&
		grep -x test_a.py::test_a ../out && commit_all && git tia select --format list >../out &&
		grep -x test_a.py::test_a ../out
	'
done

test_expect_success 'such a pin blocks the push' '
	echo dep==20 >requirements.txt && commit_all && git init -q --bare ../pins.git &&
	test_must_fail git push ../pins.git main
'

test_expect_success 'nor does warn excuse a variable that the change sets' '
	unset PYTHONPATH && new_repo sets && echo "export MODE=a" >.envrc &&
	printf "import os\ndef test_a(): assert os.environ[\"MODE\"] == \"a\"\n" >test_a.py && commit_all &&
	MODE=a git tia record && git config tia.environment warn && MODE=b && selects &&
	echo "export MODE=b" >.envrc && selects test_a.py::test_a
'

test_done
