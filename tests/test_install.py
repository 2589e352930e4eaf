"""An installed revgraph needs nothing from the checkout. These tests need the package index."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from support.repos import TestRepo, make_repo
from support.shop import SHOP

pytestmark = pytest.mark.services

ROOT = Path(__file__).parent.parent
LAYERS = ("indexer", "graph", "agent", "review", "cli")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_install_works_alone_and_owns_one_name(form, tmp_path, private_session):
    listed = TestRepo(ROOT).git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    files = {
        name: (ROOT / name).read_bytes() for name in listed.split("\0") if (ROOT / name).is_file()
    }
    source = make_repo(tmp_path / "source", files).path
    # The installer needs the user's own index settings, which tests are otherwise kept from.
    online = {"env": private_session, "cwd": tmp_path}
    requirement = f"git+{source.as_uri()}"
    if form == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", source, **online)
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--quiet", "--no-compile", requirement, **online)
    shutil.rmtree(source)

    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(venv)}))
    (record,) = site.glob("revgraph-*.dist-info/RECORD")
    installed = {line.split(",")[0] for line in record.read_text().splitlines()}
    assert {path.split("/")[0] for path in installed} == {"revgraph", record.parent.name, ".."}
    shipped = {f"revgraph/{name}" for name in files if name.split("/")[0] in LAYERS}
    assert shipped - installed == set()

    shop = make_repo(tmp_path / "shop", SHOP)
    command = venv / "bin/revgraph"
    assert "shop/cart.py:8" in run(command, "callers", "rate", cwd=shop.path)
    shop.write({"shop/tax.py": "def tax_rate(country):\n    return 0.2\n"})
    review = json.loads(run(command, "review", "--provider=none", "--format=json", cwd=shop.path))
    assert (review["outcome"], review["verdict"]) == ("graph-only", "blocking")
