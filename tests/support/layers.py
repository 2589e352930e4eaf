"""A project with folders that use each other, one cycle, and names that look like markup."""

ODD = '<img src=x onerror=alert(1)> "q" \\ `#1;&lt;'

LAYERS = {
    "app/web/views.py": "from app.core.cart import total\n\ndef page():\n    return total()\n",
    "app/core/cart.py": "from app.db.store import load\n\ndef total(): return load() + load()\n",
    "app/db/store.py": "from app.core import cart\n\ndef load():\n    return 1\n",
    f"app/{ODD}/odd.py": "from app.db.store import load\n\nload()\n",
    "app/<!--</script>/x.py": "",
    "tests/test_web.py": "from app.web.views import page\n\ndef test_page():\n    page()\n",
}
