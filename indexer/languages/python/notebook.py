"""Read the code cells of a Jupyter notebook as one Python module."""

from ...facts import Packed, left_out
from ...notebooks import Notebook, read_notebook
from ..common.source_files import extract_source
from .ipython import plain_python


def extract(data: bytes) -> Packed:
    notebook = read_notebook(data)
    if notebook is None:
        return left_out("not a notebook that Jupyter can open, or one from before format 4")
    if notebook.language and "python" not in notebook.language:
        return left_out(f"a notebook in {notebook.language[:40]}; only Python's have a graph")
    lines = _code_lines(notebook)
    code = "\n".join([text for _, text in lines])
    magics = "\n".join(_magics(notebook, lines).values())
    return extract_source("python", code.encode(), [number for number, _ in lines], magics.encode())


def magics_in(data: bytes) -> dict[int, str]:
    """The lines of code cells that are not Python, by their number in the file."""
    notebook = read_notebook(data)
    return _magics(notebook, _code_lines(notebook)) if notebook else {}


def _magics(notebook: Notebook, plain: list[tuple[int, str]]) -> dict[int, str]:
    written = [line for cell in notebook.cells if cell.kind == "code" for line in cell.lines]
    found: dict[int, str] = {}
    for line, (_, code) in zip(written, plain, strict=True):
        if line.text.strip() != code.strip():
            found[line.number] = f"{found.get(line.number, '')} {line.text}"
    return found


def code_in_place(data: bytes) -> str:
    """The same module, with each line where the notebook's file has it."""
    notebook = read_notebook(data)
    placed = dict(_code_lines(notebook)) if notebook else {}
    return "\n".join([placed.get(line, "") for line in range(1, max(placed, default=0) + 1)])


def _code_lines(notebook: Notebook) -> list[tuple[int, str]]:
    """Each line of code as plain Python, after its number in the file."""
    found: list[tuple[int, str]] = []
    for cell in notebook.cells:
        if cell.kind == "code":
            code = plain_python([line.text for line in cell.lines])
            found += zip([line.number for line in cell.lines], code, strict=True)
    return found
