import pytest

from revgraph.indexer.manifests.python_layout import may_have_roots, parse_roots
from support.fixtures import check


def test_a_folder_that_is_named_after_a_package_does_not_hide_it():
    check("""
        #- packages/fee/pyproject.toml
        [project]
        name = "fee"
        #- packages/fee/src/fee/__init__.py
        from .core import charge
        #- packages/fee/src/fee/core.py
        def charge(): ...
        #- packages/fee/tests/fee/core.py
        def charge(): ...
        #- packages/fee/tests/test_core.py
        import fee.core
        from fee import charge, core
        charge() #-> packages/fee/src/fee/core.py:charge
        core.charge() #-> packages/fee/src/fee/core.py:charge
        fee.core.charge() #-> packages/fee/src/fee/core.py:charge
        #- packages/flat/flat/__init__.py
        def charge(): ...
        #- packages/shop/src/shop/cart.py
        import flat
        from fee import charge
        charge() #-> packages/fee/src/fee/core.py:charge
        flat.charge() #-> packages/flat/flat/__init__.py:charge
        #- services/mail/app/models.py
        def save(): ...
        #- services/mail/app/main.py
        from app import models
        models.save() #-> services/mail/app/models.py:save
        #- services/web/src/app/__init__.py
        #- services/web/src/app/models.py
        def save(): ...
    """)


def test_a_namespace_has_parts_in_several_projects_and_a_package_does_not():
    check("""
        #- api/src/acme/trace/__init__.py
        def span(): ...
        #- api/src/old/__init__.py
        __path__ = __import__("pkgutil").extend_path(__path__, __name__)
        #- api/src/whole/__init__.py
        #- sdk/src/old/extra.py
        def span(): ...
        #- sdk/src/whole/extra.py
        def span(): ...
        #- sdk/src/acme/sdk/export.py
        from acme import trace
        from ..trace import span
        from old import extra
        from whole import extra as absent
        trace.span() #-> api/src/acme/trace/__init__.py:span
        span() #-> api/src/acme/trace/__init__.py:span
        extra.span() #-> sdk/src/old/extra.py:span
        #- api/src/use.py
        from old import extra
        from whole import extra as absent
        extra.span() #-> sdk/src/old/extra.py:span
        absent.span() #-> unknown
    """)


def test_declared_folders_renamed_packages_and_required_projects_are_followed():
    check("""
        #- pyproject.toml
        [tool.setuptools.package-dir]
        "shop.fees" = "billing"
        "shop.taxes" = "deep/vat"
        [tool.pytest.ini_options]
        pythonpath = ["tests/helpers"]
        #- billing/__init__.py
        #- billing/core.py
        from ..taxes.core import charge as tax
        def charge(): ...
        tax() #-> deep/vat/core.py:charge
        #- deep/vat/core.py
        def charge(): ...
        #- tests/helpers/make.py
        def order(): ...
        #- tests/unit/test_a.py
        from make import order
        from shop import fees
        from shop.fees.core import charge
        charge() #-> billing/core.py:charge
        fees.core.charge() #-> billing/core.py:charge
        order() #-> tests/helpers/make.py:order
        #- apps/old/pyproject.toml
        project.name = "old-core"
        #- apps/old/core/__init__.py
        def run(): ...
        #- libs/new/pyproject.toml
        project.name = "New_Core"
        tool.maturin.python-source = "python"
        #- libs/new/python/core/__init__.py
        def run(): ...
        #- apps/web/pyproject.toml
        project.dependencies = ["new-core"]
        #- apps/web/main.py
        from core import run
        run() #-> libs/new/python/core/__init__.py:run
    """)


@pytest.mark.parametrize(
    ("name", "text", "package"),
    [
        ("pyproject.toml", '[tool.setuptools]\npackage-dir = {"" = "a/b"}', ""),
        ("pyproject.toml", '[tool.setuptools.packages.find]\nwhere = ["a/b"]', ""),
        ("pyproject.toml", '[tool.poetry]\npackages = [{include="x", from="a/b", to="p"}]', "p"),
        ("pyproject.toml", '[tool.hatch.build.targets.wheel]\npackages = ["a/b/x/"]', ""),
        ("pyproject.toml", '[tool.hatch.build]\nsources = ["a/b"]', ""),
        ("pyproject.toml", '[tool.hatch.build.force-include]\n"a/b" = "p"\n"c" = "p/d.txt"', "p"),
        ("hatch.toml", '[build.targets.wheel.sources]\n"a/b" = "p/q"', "p/q"),
        ("pyproject.toml", '[tool.pdm.build]\npackage-dir = "a/b"', ""),
        ("pyproject.toml", '[tool.uv.build-backend]\nmodule-root = "a/b"', ""),
        ("pyproject.toml", '[tool.scikit-build]\nwheel.packages = ["a/b/x"]', ""),
        ("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = "a/b"', ""),
        ("pytest.toml", '[pytest]\npythonpath = ["a/b"]', ""),
        ("pytest.ini", "[pytest]\npythonpath = a\\b", ""),
        ("setup.cfg", "[tool:pytest]\npythonpath =\n  a/b", ""),
        ("setup.cfg", "[options]\npackage_dir =\n  p.q = a/b", "p/q"),
        ("setup.cfg", "[options.packages.find]\nwhere = a/b", ""),
        ("setup.py", "D = {'p': os.path.join('a', 'b')}\nsetup(package_dir=D)", "p"),
        ("setup.py", "setuptools.setup(packages=setuptools.find_packages(where='a/b'))", ""),
    ],
)
def test_each_tools_way_of_naming_a_folder_is_read(name, text, package):
    assert may_have_roots(text.encode())
    assert parse_roots(name, text.encode()) == [("a/b", package)]
