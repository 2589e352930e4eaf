"""Which untracked files count as part of the working tree."""

from revgraph.indexer.git.untracked import MAYBE_WORK, NOT_OURS, NOT_SOURCE
from support.repos import make_repo

TRACKED = {
    ".gitignore": "*.log\n",
    "README.md": "r",
    "package.json": "{}",
    "shop/cart.py": "c",
    "shop/queries/all.sql": "q",
    "config/app.yml": "settings",
    "web/package.json": "{}",
    "tracked.pem": "old",
}
SOURCES = [
    *("new.py", "settings.py", "token/token.go", "api/v1/order.proto", "web/src/app.scss"),
    *("shop/queries/new.sql", "blog/templates/post.html", "docs/use.md", "shop/build/plan.py"),
    *("api/go.mod", "Dockerfile", "AGENTS.md", "uv.lock", ".env.example", "tracked.pem"),
    *(".github/workflows/test.yml", ".revgraph/config.yml", ".revgraph/rules/sql.md"),
    *("blog/templates/password_reset.html", "migrations/2_private_flag.sql", "Dockerfile.prod"),
    *("ui/Main.xaml", "shop/password_rules.py", "compose.yaml", ".github/actions/a/action.yml"),
]
OTHERS = [
    *(".env", ".env~", ".env copy", "app/.env.local", ".my.cnf", ".bash_history", ".env.py"),
    *("credentials.json.bak", "prod.json", "secrets/db.txt", ".docker/config.json", "id_rsa"),
    *("notes.md", "dump.sql", "shop/cart.py.orig", "wp-config.php", "secrets/db.py", "secrets.py"),
    *(".github/secrets.yml", ".revgraph/credentials.yml", "shop/local_settings.py"),
    *("shop/users.csv", "env.sh", ".ssh/tool.py", "docs/passwords.md", "bin/deploy.bak"),
]


WRITTEN_SOURCES = {
    "bin/deploy": "#!/bin/sh\n",
    "bin/backup.db.sh": "#!/bin/sh\nexport TOKEN=$1\n",
    "app.yml": "settings",
    "shop/secrets.py": "def read(name):\n    return vault[name]\n",
    "shop/test_login.py": "def test_it():\n    login(password='hunter2')\n",
}
DOUBTFUL = {
    **dict.fromkeys(["config/prod.yml", "deploy/web.yaml", "shop/queries/dump.sql"], "new"),
    "shop/acme.py": "STRIPE_KEY = 'hunter2'\n",
    "shop/config.py": "class Config:\n    password: str = 'hunter2'\n",
    "db.php": "<?php define('DB_PASSWORD', 'hunter2');\n",
    "bin/run": "#!/bin/sh\nexport PGPASSWORD=hunter2\n",
    "shop/db.js": "module.exports = {url: 'pg://me:hunter2@db'}\n",
    "api/secrets/store.go": "package secrets\nfunc Read() {}\n",
}


def test_only_what_is_plainly_source_is_taken_and_the_rest_is_named(tmp_path, opened, files):
    repo = make_repo(tmp_path / "shop", TRACKED)
    taken = dict.fromkeys(SOURCES, "new") | WRITTEN_SOURCES
    repo.write(taken | dict.fromkeys([*OTHERS, "debug.log"], "new") | {"config/app.yml": None})
    repo.write(DOUBTFUL | dict.fromkeys(["bin/deploy.bak", "env.sh"], "#!/bin/sh\nA=b\n"))
    foreign = ["any name/", "env/", "web/node_modules/", "web/dist/", "vendor/", "rust/out/"]
    repo.write({f"{folder}lib/a.js": "a" for folder in foreign})
    repo.write({"any name/pyvenv.cfg": "", "env/conda-meta/x": "", "rust/out/CACHEDIR.TAG": ""})
    repo.write({f"data/{number}.json": "{}" for number in range(11)})
    make_repo(repo.path / "nested", {"n.py": "n"})
    repository = opened(repo)
    revision = repository.revision()
    kept = {path: text for path, text in TRACKED.items() if path != "config/app.yml"}
    assert files(repository, revision) == kept | taken
    assert dict(revision.left_out) == {
        **dict.fromkeys([*OTHERS, "data/"], NOT_SOURCE),
        **dict.fromkeys(DOUBTFUL, MAYBE_WORK),
        **dict.fromkeys(foreign, NOT_OURS),
        "nested/": "an untracked repository",
    }
    assert not revision.unread
    repo.git("add", "--intent-to-add", "prod.json")
    assert "prod.json" in files(repository, repository.revision())


def test_where_git_hides_untracked_files_only_code_beside_its_like_is_taken(tmp_path, opened):
    repo = make_repo(tmp_path / "dotfiles", {".bashrc": "b", "bin/tidy.py": "t"})
    repo.git("config", "status.showUntrackedFiles", "no")
    others = [".bash_history", "taxes.py", "work/app/main.py", "work/app/package.json"]
    repo.write(dict.fromkeys([*others, "bin/new.py"], "new"))
    repository = opened(repo)
    revision = repository.revision()
    added = repository.diff(repository.revision("HEAD"), revision)
    assert [diff.path for diff in added] == ["bin/new.py"]
    assert set(dict(revision.left_out)) == set(others)
