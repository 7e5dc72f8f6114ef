"""The examples in the docs run as printed. In their output, `...` stands for anything."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from helpers import ROOT, linux_only

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def _samples(_in_a_scratch_folder):
    for folder in ("samples", "docs"):
        shutil.copytree(ROOT / folder, folder)


@linux_only
@pages_with("console")
def test_commands(page):
    env = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    for example in re.split(r"(?m)^\$ ", "".join(blocks(page, "console")))[1:]:
        command, _, expected = example.partition("\n")
        printed = subprocess.check_output(command, shell=True, text=True, env=env)
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed


@pages_with("pycon")
def test_python(page):
    text = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_dask_on_a_local_cluster_of_two_processes():
    (script,) = blocks(ROOT / "docs" / "python.md", "python")
    Path("cluster.py").write_text(script)
    printed = subprocess.check_output([sys.executable, "cluster.py"], text=True, timeout=300)
    assert script.endswith(f"# {printed}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^:)#]+)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
        if anchor:
            text = (page.parent / target).read_text(encoding="utf-8").lower()
            assert f"# {anchor.replace('-', ' ')}\n" in text
