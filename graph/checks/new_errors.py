"""A function declares a new error that callers must handle, and a call does not."""

from collections.abc import Iterator

from ...indexer.facts import CALLABLE_KINDS, REFER
from ..languages import checks_for
from ..languages.common.checks import SuspectUse
from ..queries.uses import uses
from ..resolve import flow
from .broken_uses import BrokenUse, Problem, place_of
from .comparison import Comparison
from .exemptions import UNHANDLED_ERROR
from .pairing import heading
from .possible_uses import possible_uses


def new_errors(change: Comparison) -> Iterator[BrokenUse]:
    """Never a finding: the bases of an exception from outside the repository are not known."""
    for old, new, how in change.pairs:
        if not (old and new) or how != "signature" or new.kind not in CALLABLE_KINDS:
            continue
        language = checks_for(new.file)
        if heading(old) == heading(new) or not (errors := language.declared_errors(new)):
            continue
        for error in sorted(errors - language.declared_errors(old)):
            cause = f"`{new.qualified}` now throws `{error}`"
            problem = Problem("signature", new.qualified, cause, "", "", place_of(new), cause)
            found = uses(new, change.codebases, guess=False)
            resolved = [(site, UNHANDLED_ERROR) for site in found if site.confidence != "possible"]
            for site, exemption in [*resolved, *possible_uses(change, old)]:
                use = SuspectUse(
                    site.file, site.line, new.name, "signature", site.term, is_new=False
                )
                is_call = site.role in (*flow.CALLS, REFER) and not site.via
                if is_call and not checks_for(site.file).handles_error(use, error):
                    yield BrokenUse(problem, site, exemption)
