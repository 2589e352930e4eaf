"""What a review costs besides the model: the time to its first request, and of each tool call."""

import json
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import httpx

from revgraph.agent.mcp.http import serve_http
from revgraph.agent.mcp.server import ToolServer
from revgraph.agent.tools.toolbox import Toolbox
from revgraph.graph.answers import Symbol
from revgraph.graph.graph import Graph
from revgraph.graph.opening import open_graph
from revgraph.indexer.base.config import Config
from revgraph.indexer.git.repository import Repository

from ..corpora import Corpus
from ..isolation import isolated
from ..measuring import Options, Revgraph, git, print_heading, print_row, require, scratch

Call = tuple[str, dict[str, Any]]
Route = Iterator[Callable[[str, dict[str, Any]], bool]]  # gives a function: whether a call failed

# The change under review gives each of these functions one more statement.
CHANGED = {
    "rich": ("rich/cells.py:cell_len", "rich/markup.py:escape", "Table.add_row"),
    "django": ("get_object_or_404", "django/utils/text.py:slugify", "QuerySet.get_or_create"),
}
CORPORA = ("django",)
CALLS, CALLS_PER_REVIEW = 600, 50
# Calls in a hundred. An estimate: a reviewer mostly reads and searches.
MIX = {
    "read_file": 40,
    "grep": 18,
    "callers": 10,
    "find_symbol": 8,
    "outline": 5,
    "dependencies": 4,
    "get_diff": 3,
    "implementations": 2,
    "tests_for": 2,
    "similar": 2,
    "list_dir": 2,
    "find_files": 2,
    "git_log": 1,
    "impact": 1,
    # These read the whole graph, and are called once.
    "search": 0,
    "overview": 0,
    "routes": 0,
    "unused": 0,
}


def commit_change(repo: Path) -> list[str]:
    with open_graph(str(repo), "HEAD", Config()) as graph:
        symbols = [graph.symbol(name) for name in CHANGED[repo.name]]
    for symbol in symbols:
        lines = (repo / symbol.path).read_text().split("\n")
        first = lines[symbol.line - 1]
        lines.insert(symbol.end, first.removesuffix(first.lstrip()) + "    return None")
        (repo / symbol.path).write_text("\n".join(lines))
    git(repo, "commit", "--quiet", "--all", "--message=Change three functions")
    return [symbol.path for symbol in symbols]


@contextmanager
def loopback_model(paths: list[str], arrivals: list[float]) -> Iterator[str]:
    """It finds nothing, at once, and notes when each question came."""
    files = [{"path": path, "status": "read"} for path in paths]
    answer = json.dumps({"findings": [], "files": files, "summary": "Nothing."})
    submit = {"tool_calls": [{"function": {"name": "submit", "arguments": answer}}]}

    def opening(prompt: str) -> dict[str, Any]:
        """The changed files, and the callers that it is told to open."""
        callers = re.findall(r"^(\S+):(\d+) uses ", prompt, re.M)
        places = [*paths, *(f"{path}:{max(int(line) - 50, 1)}" for path, line in callers)]
        reads = [{"name": "read_file", "arguments": {"path": place}} for place in places]
        return {"tool_calls": [{"function": read} for read in reads]}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.reply({"data": [{"id": "instant"}]})

        def do_POST(self) -> None:
            arrivals.append(time.perf_counter())
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            last = asked["messages"][-1]
            message = submit if last["role"] == "tool" else opening(last["content"])
            self.reply({"choices": [{"message": {"role": "assistant", **message}}]})

        def reply(self, body: object) -> None:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def first_request(revgraph: Revgraph, paths: list[str], runs: int) -> None:
    arrivals: list[float] = []
    print_heading("Review of", "First request, median", "Slowest", "CPU, whole review")
    with loopback_model(paths, arrivals) as url:
        model = ("--provider", "openai", "--model", "instant", "--base-url", url)
        for label, change in (("a commit", "--commit=HEAD"), ("the working tree", "--base=HEAD~")):
            waits, cpu = [], []
            for _ in range(runs + 1):  # The first run only warms up.
                arrivals.clear()
                start = time.perf_counter()
                cpu.append(revgraph.run("review", change, *model).cpu)
                waits.append(arrivals[0] - start)
            figures = (statistics.median(waits[1:]), max(waits[1:]), statistics.median(cpu[1:]))
            print_row(label, *(f"{seconds:.2f} s" for seconds in figures))


def draw_calls(repo: Path, changed: list[str], count: int) -> list[Call]:
    """Every tool, on definitions drawn from the whole package."""
    chance = random.Random(1)
    with open_graph(str(repo), "HEAD", Config()) as graph:
        paths = [path for path in graph.snapshot.under(repo.name) if path.endswith(".py")]
        named = (graph.enclosing(chance.choice(paths), chance.randint(1, 300)) for _ in range(4000))
        symbols = [each for each in named if each and each.kind in ("function", "method", "class")]

    def arguments(tool: str, symbol: Symbol) -> dict[str, Any]:
        path, folder = symbol.path, symbol.path.rpartition("/")[0]
        lines = {"start_line": max(symbol.line - 20, 1), "end_line": symbol.line + 60}
        word, address = {"pattern": rf"\b{symbol.name}\b"}, {"symbol": symbol.address}
        choices = {
            "read_file": [{"path": path}, {"path": path, **lines}, address],
            "grep": [word, word | {"glob": "*.py"}, word | {"path": folder}],
            "find_symbol": [{"symbol": symbol.name}, {"symbol": f"*{symbol.name}*"}],
            "callers": [address, address, address, address | {"depth": 2}],
            "outline": [{"path": path}],
            "get_diff": [{"path": each} for each in changed],
            "list_dir": [{"path": folder}],
            "find_files": [{"pattern": f"{folder}/**/*.py"}, {"pattern": Path(path).stem}],
            "git_log": [{"path": path}],
            "search": [{"words": symbol.name.replace("_", " ")}],
            **{name: [{}] for name in ("impact", "overview", "routes", "unused")},
        }
        return chance.choice(choices.get(tool, [address]))

    tools = [*MIX, *chance.choices(list(MIX), list(MIX.values()), k=max(count - len(MIX), 0))]
    chance.shuffle(tools)
    callables = [each for each in symbols if each.kind != "class"]
    return [
        (tool, arguments(tool, chance.choice(callables if tool == "similar" else symbols)))
        for tool in tools
    ]


@contextmanager
def new_toolbox(repo: Path) -> Iterator[Toolbox]:
    with Repository.open(str(repo)) as repository:
        base, head = (Graph(repository, repository.revision(r), Config()) for r in ("@~", "@"))
        with closing(base), closing(head):
            toolbox = Toolbox(head, base)
            assert {spec.name for spec in toolbox.specs} == MIX.keys(), "MIX must name every tool"
            yield toolbox


def mcp_call(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    params = {"name": tool, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


@contextmanager
def directly(repo: Path) -> Route:
    with new_toolbox(repo) as toolbox:
        yield lambda tool, arguments: toolbox.call(tool, arguments).is_error


@contextmanager
def over_http(repo: Path) -> Route:
    """As Claude Code and Codex reach the tools of a review."""
    with new_toolbox(repo) as toolbox, serve_http(ToolServer(toolbox)) as (url, token):
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(headers=headers, trust_env=False, timeout=60) as client:
            yield lambda *call: client.post(url, json=mcp_call(*call)).json()["result"]["isError"]


@contextmanager
def over_stdio(repo: Path) -> Route:
    """`revgraph mcp`, which also looks at the working tree for each call."""
    command = [Path(sys.executable).with_name("revgraph"), "mcp", "--base=HEAD~"]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=repo, **pipes) as server:

        def ask(message: dict[str, Any]) -> dict[str, Any]:
            print(json.dumps(message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        ask({"jsonrpc": "2.0", "id": 0, "method": "initialize"})
        yield lambda *call: ask(mcp_call(*call))["isError"]


ROUTES = {"Directly": directly, "MCP in a review": over_http, "`revgraph mcp`": over_stdio}


def tool_calls(repo: Path, calls: list[Call]) -> None:
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    errors: Counter[str] = Counter()
    for route, connect in ROUTES.items():
        for first in range(0, len(calls), CALLS_PER_REVIEW):  # Each review starts with empty memos.
            with connect(repo) as call:
                for tool, arguments in calls[first : first + CALLS_PER_REVIEW]:
                    start = time.perf_counter()
                    failed = call(tool, arguments)
                    for name in ("all", tool):
                        times[route, name].append((time.perf_counter() - start) * 1000)
                        errors[name] += failed
    print("\nMilliseconds: the median, and the 99th percentile. Errors are of all routes.\n")
    print_heading("Tool", "Calls", "Errors", *ROUTES)
    for tool in ("all", *MIX):
        ranked = [sorted(times[route, tool]) for route in ROUTES]
        cells = [f"{statistics.median(t):.1f}, {t[-(len(t) // 100) - 1]:.0f}" for t in ranked]
        print_row(tool, len(ranked[0]), errors[tool], *cells)


def run(corpora: list[Corpus], options: Options) -> None:
    require([corpus.name for corpus in corpora], CHANGED)
    for corpus in corpora:
        with scratch() as folder, isolated(folder, corpus.packed_copy(folder)) as revgraph:
            revgraph.run("index")
            changed = commit_change(revgraph.repo)
            print(f"\n### {corpus.name}\n")
            first_request(revgraph, changed, runs=1 if options.quick else 7)
            calls = draw_calls(revgraph.repo, changed, len(MIX) if options.quick else CALLS)
            tool_calls(revgraph.repo, calls)
