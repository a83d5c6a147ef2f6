"""What the reports that annotate lines of source, GitHub's and SARIF, have in common."""

from collections.abc import Iterator

from hcclcheck.model.result import Diagnostic, Result

# A note makes a case inconclusive, which must not go unseen.
LEVELS = {"error": "error", "warning": "warning", "note": "warning"}


def causes_with_effects(result: Result) -> Iterator[tuple[Diagnostic, list[Diagnostic]]]:
    """The diagnostics that are not expected. An effect is told with its cause, unless that is expected."""
    for index, diagnostic in enumerate(result.diagnostics):
        stands_alone = diagnostic.effect_of is None or result.diagnostics[diagnostic.effect_of].code in result.expect
        if stands_alone and diagnostic.code not in result.expect:
            yield diagnostic, [effect for effect in result.diagnostics if effect.effect_of == index]
