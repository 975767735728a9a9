#!/bin/sh

test_description='each way to install it; `make check-install` runs this, as it builds three times more'

. ./test-lib.sh

PATH=${PATH#"$TIA_BUILD_DIR/git-tia:"}
unset GIT_TIA_DATADIR MAKEFLAGS MAKELEVEL
: "${CFLAGS:=-O0}"
export CFLAGS

# works_from PREFIX: the program there selects a broken test, and blocks its push.
works_from() (
	PATH=$1/bin:$PATH && test "$(command -v git-tia)" = "$1/bin/git-tia" &&
		cd "$HOME" && rm -rf shop shop.git && recorded_project shop && git tia install &&
		git init -q --bare ../shop.git && break_add && selects test_calc.py::test_add &&
		test_expect_code 1 git tia run && commit_all && echo >untracked &&
		test_must_fail git push ../shop.git main 2>../err && grep test_add ../err &&
		test -f "$1/share/bash-completion/completions/git-tia" &&
		grep MIT "$1/share/doc/git-tia/tree-sitter-python/LICENSE" &&
		man -M "$1/share/man" -w git-tia
)

test_expect_success 'the tarball has all that is committed, but for the settings of tools' '
	make -s -C "$TIA_BUILD_DIR" dist && mv "$TIA_BUILD_DIR"/git-tia-*.tar.gz . &&
	tar -xzf git-tia-*.tar.gz && mv git-tia-*/ "tar ball" &&
	git -C "$TIA_SOURCE_DIR" ls-files ":!.*" ":!*/.gitignore" >committed && grep -x README committed &&
	while read -r file; do ls "tar ball/$file" >/dev/null || return 1; done <committed
'

test_expect_success 'the tarball has nothing that `make check` has built' '
	test -f "$TIA_BUILD_DIR/t/properties/maps.o" &&
	git -C "$TIA_SOURCE_DIR" -c core.quotePath=false ls-files -co --exclude-standard t | sort >sources &&
	(cd "tar ball" && find t ! -type d) | sort >shipped && test_cmp sources shipped
'

test_expect_success 'it builds and installs with neither npm nor the autotools' '
	for program in aclocal autoconf automake autoreconf node npm; do
		printf "#!/bin/sh\necho \$0 >>~/forbidden; exit 1\n" | write absent/$program &&
		chmod +x absent/$program || return 1
	done &&
	(cd "tar ball" && PATH=$HOME/absent:$PATH && ./bootstrap install "$HOME/from tarball") &&
	test ! -e forbidden && mv "tar ball" away && works_from "$HOME/from tarball"
'

test_expect_success 'make uninstall leaves no file' '
	make -s -C away/_build uninstall prefix="$HOME/from tarball" &&
	find "from tarball" ! -type d >left && lines_are left
'

test_expect_success 'the Debian package names each library that the program loads' '
	make -s -C "$TIA_BUILD_DIR" deb DEB_DIR="$PWD" && dpkg-deb -f git-tia_*.deb Depends >depends &&
	grep "^git (>= " depends && objdump -p "$TIA_BUILD_DIR/git-tia/git-tia" >headers &&
	for library in $(sed -n "s/ *NEEDED *//p" headers); do
		grep -F " $(dpkg -S "*-gnu*/$library" | sed "s/:.*//; q") (" depends || return 1
	done && grep libgit2 depends
'

# The packages of this system stand in for those of the new root, so dpkg checks the dependencies.
test_expect_success 'dpkg installs it, and removes it without a trace' '
	write admin/status </var/lib/dpkg/status && mkdir admin/updates root &&
	set -- dpkg --force-not-root,bad-path --admindir="$PWD/admin" --instdir="$PWD/root" --log=/dev/null &&
	"$@" -i git-tia_*.deb 2>/dev/null && works_from "$HOME/root/usr" &&
	test -f root/usr/share/zsh/vendor-completions/_git-tia &&
	"$@" -P git-tia 2>/dev/null && find root ! -type d >left && lines_are left
'

test_expect_success 'a clone installs with ./bootstrap' '
	git clone -q "file://$TIA_SOURCE_DIR" "clone é" && mkdir "clone é/.deps-cache" &&
	{ cp -R "$TIA_SOURCE_DIR"/.deps-cache/tree-sitter-python-* "clone é/.deps-cache" || :; } &&
	"clone é/bootstrap" install from-clone && git -C "clone é" status --porcelain >changes &&
	lines_are changes && rm -rf "clone é" && works_from "$HOME/from-clone"
'

test_expect_success 'pip builds and installs it from a git URL' '
	cd "$HOME" && python3 -m venv --system-site-packages --without-pip venv &&
	PIP_NO_INDEX=1 venv/bin/python -m pip install -q "git+file://$TIA_SOURCE_DIR" &&
	works_from "$HOME/venv"
'

test_done
