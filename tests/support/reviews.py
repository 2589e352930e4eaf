"""A small shop with one change under review, and the answers that a scripted reviewer gives."""

import re

from support.model_server import ModelServer, answer, call
from support.repos import make_repo

# Long enough for the diff's context to show only a part of the function.
TAX = '''\
def rate(country):
    """The tax rate, as a fraction."""
    if not country:
        raise ValueError("no country")
    country = country.upper()
    if country == "XX":
        return 0
    table = {"DE": 19, "FR": 20}
    percent = table[country]
    return percent / 100
'''
CART = """\
from shop.tax import rate


def total(net, country):
    tax = net * rate(country)
    return net + tax
"""
SHOP = {"shop/__init__.py": "", "shop/tax.py": TAX, "shop/cart.py": CART}
BROKEN_TAX = TAX.replace("percent / 100", "percent")
READ = call("read_file", path="shop/tax.py") + call("read_file", path="shop/cart.py")


def make_shop(folder):
    """On branch `feature`, whose one commit makes `rate` return a percentage."""
    repo = make_repo(folder, SHOP)
    repo.git("switch", "-qc", "feature")
    repo.commit({"shop/tax.py": BROKEN_TAX})
    return repo


def cite(path="shop/cart.py", line=5, quote="tax = net * rate(country)", side="new"):
    return {"repo": "", "path": path, "side": side, "line": line, "quote": quote}


def claim(**changes):
    return {
        "path": "shop/tax.py",
        "side": "new",
        "line": 10,
        "quote": "return percent",
        "title": "rate returns a percentage",
        "why": "`total` multiplies by it, so tax is 100 times too high.",
        "fix": "Divide by 100.",
        "evidence": [cite()],
        "category": "correctness",
        "severity": "P1",
        "confidence": 90,
    } | changes


def report(*findings, files=("shop/tax.py",), status="read", summary="Changes the tax rate."):
    account = [{"path": path, "status": status} for path in files]
    return answer(findings=list(findings), files=account, summary=summary)


def ruling(number=1, verdict="confirmed", **changes):
    return {
        "finding": number,
        "reason": "total multiplies by it.",
        "evidence": [cite()],
        "verdict": verdict,
        "severity": "P1",
        "confidence": 95,
    } | changes


def rulings(*each):
    return answer(rulings=list(each))


def review_with(revgraph, repo, script, *flags, output="json", **server_options):
    """The run, and the requests that the model received."""
    with ModelServer(script, **server_options) as server:
        run = revgraph("review", *server.flags(), f"--format={output}", *flags, cwd=repo.path)
    return run, server.requests


def paths_in(request):
    """The files in the diff that a request holds."""
    return re.findall(r"(?m)^=== (.+) \((?:added|mod|del|ren)", request.prompt)


def diligent(request, *findings):
    """Reads the shop, accounts for each file in its diff, and confirms whatever it is asked to."""
    if numbers := re.findall(r"(?m)^Finding (\d+) \(", request.prompt):
        return rulings(*(ruling(int(number)) for number in numbers))
    return report(*findings, files=paths_in(request)) if request.results else READ


def configure(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
