#!/bin/sh
test_description='temporary checkouts test their own code'
. ./test-lib.sh

command -v uv >/dev/null && test_set_prereq UV
pytest_python=$(sed -n "1s/^#! *//p" "$(command -v pytest)")

# new_packaged_project NAME: HEAD is good, and the work tree's src/shop is broken.
new_packaged_project() {
	new_repo "$1" && printf '%s\n' .venv/ '*.so' data/ >>.gitignore &&
		echo 'def price(): return 1' | write src/shop/__init__.py &&
		write tests/test_shop.py <<-'EOF' &&
			import os, subprocess, sys
			import shop
			def test_price(): assert shop.price() == 1
			def test_child():
			    command = [sys.executable, "-c", "import shop; assert shop.price() == 1"]
			    subprocess.run(command, check=True)
			    if not os.environ.get("NO_INSTALL"): subprocess.run(command, check=True, env={})
		EOF
		commit_all && swap src/shop/__init__.py 1 2 &&
		"$pytest_python" -m venv --without-pip --system-site-packages .venv &&
		site=$(echo "$PWD"/.venv/lib/*/site-packages) &&
		git config tia.command '.venv/bin/python -m pytest'
}

test_expect_success 'record --rev records another commit, and touches nothing' '
	new_project "café shop" && swap calc.py "a * b" "b * a" && commit_all &&
	swap calc.py "a + b" "a - b" &&
	printf "#!/bin/sh\ntouch \"%s\"\n" "$PWD/hooked" >.git/hooks/post-checkout &&
	chmod +x .git/hooks/post-checkout &&
	git tia record --rev HEAD^ &&
	git notes --ref tia/default list HEAD^ &&
	git status --porcelain --ignored >../out && lines_are ../out " M calc.py" &&
	test "$(git worktree list | wc -l)" = 1 &&
	git checkout -q calc.py && git tia select --format list >../out &&
	lines_are ../out test_calc.py::test_mul
'

test_expect_success 'record --rev names an unknown revision' '
	test_expect_code 128 git tia record --rev nope 2>../err && grep "unknown revision" ../err
'

test_expect_success 'an editable install by path is redirected, and its map fits the work tree' '
	new_packaged_project pth && echo "$PWD/src" >"$site/shop.pth" &&
	git tia record --rev HEAD &&
	git checkout -q src && git tia run 2>../err && grep "nothing to run" ../err
'

test_expect_success 'an editable install by finder is redirected' '
	new_packaged_project finder && echo "import shop_finder" >"$site/shop.pth" &&
	write "$site/shop_finder.py" <<-EOF &&
		import sys, importlib.util
		class Finder:
		    @classmethod
		    def find_spec(cls, name, path=None, target=None):
		        if name == "shop":
		            return importlib.util.spec_from_file_location(name, "$PWD/src/shop/__init__.py")
		sys.meta_path.append(Finder)
	EOF
	git tia record --rev HEAD
'

test_expect_success 'an import from the work tree is an error, not a result' '
	echo "import shop_finder, shop" >"$site/shop.pth" && git checkout -q src &&
	git commit -q --allow-empty -m next &&
	test_expect_code 128 git tia record --rev HEAD 2>../err &&
	grep "shop/__init__.py. from your work tree" ../err &&
	test_must_fail git notes --ref tia/default list HEAD
'

test_expect_success 'ignored extensions and data are there, and are not harmed' '
	new_packaged_project built && echo 7 | write data/seven &&
	echo "int seven(void) { return 7; }" | cc -shared -fPIC -x c -o src/shop/native.so - &&
	write tests/test_native.py <<-\EOF &&
		import ctypes, pathlib, shop
		def test_native():
		    assert ctypes.CDLL(shop.__path__[0] + "/native.so").seven() == 7
		    assert pathlib.Path("data/seven").read_text().strip() == "7"
		    pathlib.Path("data/seven").write_text("8")
	EOF
	git add tests && git commit -q -m native &&
	NO_INSTALL=1 PYTHONPATH=$PWD/src git tia record --rev HEAD &&
	lines_are data/seven 7
'

test_expect_success UV 'uv run uses the environment as it is, and leaves it so' '
	new_packaged_project uv && echo "$PWD/src" >"$site/shop.pth" &&
	printf "[project]\nname = \"shop\"\nversion = \"1\"\ndependencies = [\"absent\"]\n" >pyproject.toml &&
	git add pyproject.toml && git commit -q -m uv &&
	git config tia.command "uv run --offline python -m pytest" &&
	git tia record --rev HEAD && lines_are "$site/shop.pth" "$PWD/src"
'

test_expect_success 'a submodule is there as the commit has it' '
	new_project part && new_repo whole &&
	git -c protocol.file.allow=always submodule -q add ../part &&
	echo "def test_part(): assert \"a + b\" in open(\"part/calc.py\").read()" >test_whole.py &&
	commit_all && swap part/calc.py "a + b" "a - b" &&
	git tia record --rev HEAD -- test_whole.py
'

test_expect_success 'the checkout of a killed run is swept up by the next' '
	new_project killed && git config tia.command "sh -c \"kill -9 \$PPID\"" &&
	! git tia record --rev HEAD && test "$(git worktree list | wc -l)" = 2 &&
	git config --unset tia.command && git tia record --rev HEAD &&
	test "$(git worktree list | wc -l)" = 1
'

test_done
