"""Site-level precision and recall of the call edges, against tables made by compilers."""

import json
import subprocess
import tempfile
from pathlib import Path

from measuring import Revgraph, corpus, kit_arguments, print_row

CORPORA = ["rich", "django", "rxjs", "zod", "effect", "eslint", "etcd", "guava", "cargo", "redis"]


def main() -> None:
    args = kit_arguments(__doc__, CORPORA).parse_args()
    print_row("Corpus", "Sites", "Precision", "Recall", "Precision of `exact`", heading=True)
    for name in args.corpora:
        with tempfile.TemporaryDirectory() as home:
            ours = Revgraph(Path(home))
            ours.run("export", "--format", "calls", "--repo", corpus(args.kit, name))
            gold = args.kit / f"corpus/gold/{name}.tsv.gz"
            score = [args.kit / "corpus/score", "--json", gold, ours.output]
            sites = json.loads(subprocess.check_output(score))["site"]
        every, exact = sites["all"], sites["exact"]
        figures = (every["precision"], every["recall"], exact["precision"])
        print_row(name, f"{every['gold']:,}", *[f"{figure:.3f}" for figure in figures])


if __name__ == "__main__":
    main()
