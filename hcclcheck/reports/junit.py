"""JUnit XML, which most CI systems show as a list of tests."""

from collections import Counter
from collections.abc import Sequence
from typing import TextIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hcclcheck.base.errors import InputError
from hcclcheck.model.remarks import Remarks
from hcclcheck.model.result import Result
from hcclcheck.reports.diagnostic_text import plain_text, report_lines
from hcclcheck.reports.plain import printable
from hcclcheck.reports.text import outcome_text

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def write(file: TextIO, results: Sequence[Result], errors: Sequence[InputError], remarks: Remarks) -> None:
    """One suite for each file. An inconclusive case is skipped, and a file that cannot be read is an error."""
    root = Element("testsuites", name="hcclcheck")
    suites: dict[str, Element] = {}
    uses: Counter[tuple[str, str]] = Counter()

    def add_case(source: str | None, name: str) -> Element:
        source, name = printable(source or "hcclcheck"), printable(name)
        if source not in suites:
            suites[source] = SubElement(root, "testsuite", name=source)
        # CI systems keep only one of the cases that have the same class and name.
        uses[source, name] += 1
        if uses[source, name] > 1:
            name += f" ({uses[source, name]})"
        return SubElement(suites[source], "testcase", name=name, classname=source, file=source)

    for result in results:
        case, outcome = add_case(result.file, result.name), printable(outcome_text(result))
        body = plain_text(report_lines(result.diagnostics, result.file))
        if result.status == "failed":
            first = next(iter(result.unexcused("error")), None)
            message = printable(f"{first.code}: {first.message}") if first else outcome
            SubElement(case, "failure", message=message, type=first.code if first else "expect").text = body or outcome
        elif result.status == "inconclusive":
            SubElement(case, "skipped", message=outcome).text = body
        elif body or outcome:
            SubElement(case, "system-out").text = "\n".join(filter(None, (body, outcome)))
    for error in errors:
        case = add_case(error.file, error.file or "hcclcheck")
        SubElement(case, "error", message=printable(error.message)).text = printable(str(error))
    for element in (root, *suites.values()):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    # The schema of Jenkins' xUnit plugin has it on each suite only.
    del root.attrib["skipped"]
    if remarks.warnings and suites:
        told = "\n".join(printable(f"warning: {warning}") for warning in remarks.warnings)
        SubElement(next(iter(suites.values())), "system-err").text = told
    indent(root)
    # ASCII with character references is valid UTF-8 whatever the stream's encoding.
    file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="us-ascii").decode()}\n')
