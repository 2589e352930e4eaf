"""A small Python project that the query commands and the tools are tried on."""

SHOP = {
    "shop/__init__.py": "",
    "shop/tax.py": "def rate(country):\n    return 0.2\n\n\ndef spare():\n    return 0\n",
    "shop/cart.py": """\
import json

from shop.tax import rate


class Cart:
    def total(self, country):
        return 10 * (1 + rate(country))

    def dump(self):
        return json.dumps(self.total("de"))


class GiftCart(Cart):
    def total(self, country):
        return 0
""",
    "shop/report.py": """\
def line(anything):
    return anything.total("fr")


class Report:
    def total(self, country):
        return 1
""",
    "tests/test_tax.py": "from shop.tax import rate\n\n\ndef test_rate():\n    assert rate('de')\n",
    "NOTES.md": "The rate is flat.\n",
}
