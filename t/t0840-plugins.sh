#!/bin/sh

test_description='beside common plugins and options; `make check-newest` has them all'

. ./test-lib.sh

for module in pytest_randomly pytest_rerunfailures pytest_asyncio pytest_django hypothesis \
	pytest_benchmark dotenv tqdm fastapi flask pydantic_settings sqlalchemy syrupy typeguard \
	pytest_dependency; do
	python3 -c "import $module" 2>/dev/null && test_set_prereq $module
done

# project_with NAME OPTIONS: new_project, where pytest always has these options.
project_with() {
	new_project "$1" && printf '[pytest]\npythonpath = .\naddopts = %s\n' "$2" >pytest.ini &&
		echo .hypothesis >>.gitignore
}

# finds_only COUNT: after recording, a break of add() runs that many tests, which all fail.
# shellcheck disable=SC2119 # no test is selected
finds_only() {
	commit_all && git tia record && selects && break_add &&
		test_expect_code 1 git tia run >../out && grep "= $1 failed, [0-9]* deselected" ../out &&
		git checkout -q . && git tia run && selects
}

test_expect_success '--import-mode=importlib, with two test files of one name' '
	project_with importlib --import-mode=importlib && write a/test_calc.py <test_calc.py && finds_only 2
'

test_expect_success '-p no:cacheprovider' '
	project_with uncached "-p no:cacheprovider" && finds_only 1 && test ! -e .pytest_cache
'

test_expect_success pytest_randomly 'pytest-randomly, with a new seed for each run' '
	project_with random "-p pytest_randomly" && finds_only 1 &&
	git tia run -- -p no:pytest_randomly && git tia run -- -p pytest_randomly --randomly-seed=7 >../out &&
	grep "randomly-seed=7" ../out
'

test_expect_success pytest_rerunfailures 'pytest-rerunfailures: a test depends on all its tries' '
	project_with rerun "-p pytest_rerunfailures --reruns 1" && cat >>test_calc.py <<-\EOF &&
		tries = []
		def test_flaky():
		    tries.append(1)
		    assert len(tries) > 1 and calc.add(2, 3) == 5
	EOF
	finds_only 2
'

test_expect_success pytest_asyncio 'pytest-asyncio, with a task that a shared fixture starts' '
	project_with async "-p pytest_asyncio.plugin --asyncio-mode=auto" && cat >>test_calc.py <<-\EOF &&
		import asyncio, pytest, pytest_asyncio
		pytestmark = pytest.mark.asyncio(loop_scope="module")

		@pytest_asyncio.fixture(scope="module", loop_scope="module")
		async def ask():
		    questions, answers = asyncio.Queue(), asyncio.Queue()
		    async def serve():
		        while True:
		            await answers.put(calc.add(*await questions.get()))
		    async def ask(*numbers):
		        await questions.put(numbers)
		        return await answers.get()
		    task = asyncio.create_task(serve())
		    yield ask
		    task.cancel()

		async def test_first(ask): assert await ask(1, 2) == 3
		async def test_second(ask): assert await ask(2, 2) == 4
		async def test_other(): assert await asyncio.to_thread(calc.mul, 2, 2) == 4
	EOF
	finds_only 3
'

test_expect_success hypothesis 'Hypothesis, whose database and constants are no inputs' '
	project_with property "-p _hypothesis_pytestplugin" && cat >>test_calc.py <<-\EOF &&
		from hypothesis import given, settings, strategies as st

		@settings(deadline=None)
		@given(st.integers(), st.integers())
		def test_sums(a, b): assert calc.add(a, b) == calc.add(b, a)

		@settings(deadline=None)
		@given(st.builds(calc.mul, st.just(2), st.integers()))
		def test_products(even): assert even % 2 == 0
	EOF
	finds_only 2 && swap calc.py "a * b" "a + b" &&
	selects test_calc.py::test_mul test_calc.py::test_products
'

test_expect_success pytest_django 'pytest-django, with a database and a template' '
	project_with site "-p pytest_django.plugin --ds=settings" && write settings.py <<-\EOF &&
		INSTALLED_APPS = ["shop"]
		DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
		TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
	EOF
	echo "{{ item.gross }}" | write shop/templates/item.txt && write shop/models.py <<-\EOF &&
		from django.db import models
		import calc

		class Item(models.Model):
		    net = models.IntegerField(default=2)
		    def gross(self): return calc.add(self.net, 1)
	EOF
	: >shop/__init__.py && write test_shop.py <<-\EOF &&
		from django.template.loader import render_to_string
		from shop.models import Item

		def test_page(db): assert render_to_string("item.txt", {"item": Item.objects.create()}) == "3\n"
	EOF
	finds_only 2 && echo more >>shop/templates/item.txt && test_expect_code 1 git tia run &&
	git checkout -q . && swap shop/models.py default=2 default=3 && test_expect_code 1 git tia run
'

test_expect_success pytest_django 'Django keeps the URLs that a test file has already imported' '
	project_with routed "-p pytest_django.plugin --ds=settings" &&
	echo "ROOT_URLCONF = \"urls\"" >settings.py && write urls.py <<-\EOF &&
		from django.urls import path
		urlpatterns = [path("old/", print, name="page")]
	EOF
	echo "import urls" >test_import.py && write test_reverse.py <<-\EOF &&
		from django.urls import reverse

		def test_first(): assert reverse("page")
		def test_second(): assert reverse("page") == "/old/"
	EOF
	commit_all && git tia record && swap urls.py old/ new/ &&
	test_expect_code 1 git tia run >../out && grep "FAILED.*test_second" ../out
'

test_expect_success pytest_benchmark 'pytest-benchmark, which runs git for its report' '
	project_with timed "-p pytest_benchmark.plugin" && finds_only 1
'

test_expect_success dotenv,tqdm 'python-dotenv and tqdm, which go through all the variables' '
	project_with settings "" && printf "%s\n" A=1 "B=\${ORIGIN}/b" >.env &&
	printf "%s\n" "import dotenv, tqdm" "dotenv.load_dotenv(\".env\")" >conftest.py &&
	printf "import os\ndef test_b(): assert os.environ[\"B\"]\n" >test_b.py &&
	commit_all && git tia record &&
	env UNRELATED=1 git tia select >../out && grep "^selected 0 of" ../out &&
	(export ORIGIN=1 && selects test_b.py::test_b) &&
	env TQDM_DISABLE=1 git tia select >../out && grep "^selected all.* TQDM_" ../out
'

# `make check-libraries` runs all cases for routes, settings, signals, models, caches and templates.
web='(django-(apps|caches|urls|settings|signals)|first-uses|flask-(routes|config)|starlette-routes|pydantic-settings|.*-models|templates)/'
sample="^(?!$web|fastapi/.*(router|state|header))|/(routes|settings|config)-changed|/receivers-added|/unique-column|/(django|flask)-include|/view-of-a-cached-page|/memo-of-a-shared"

test_expect_success fastapi,flask,pytest_dependency,pytest_django,sqlalchemy,syrupy,typeguard \
	"the judge's cases that need libraries" '
	"$TIA_SOURCE_DIR/t/judge/run-cases" --cases "$TIA_SOURCE_DIR/t/judge/library-cases" "$sample"
'

test_expect_success pydantic_settings 'one of those for pydantic-settings' '
	"$TIA_SOURCE_DIR/t/judge/run-cases" --cases "$TIA_SOURCE_DIR/t/judge/library-cases" defaults-changed
'

test_done
