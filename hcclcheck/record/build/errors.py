"""The compiler's and the loader's complaints, as errors that name the user's file and line."""

import re

from hcclcheck.base.errors import InputWarning, UserCodeError
from hcclcheck.record.folders import RUNTIME

API_NAME = r"(?:Hccl|Hcomm|acl|Ccu|Comm[A-Z]|HCCL_|HCOMM_|ACL_|COMM_|CCU_)\w+"
_MOST_ERRORS = 3
_MOST_LINES = 40
_MOST_LINE_CHARS = 300
_TEMPLATE_FILES = ("common.h", "log.h", "hccl.h", "custom.h", "binary_stream.h")
_ERROR = re.compile(r"(.+?):([0-9]+):(?:[0-9]+:)? (?:fatal )?error: (.*)")
_NO_FILE = re.compile(r"(\S+): No such file|'(\S+)' file not found")
_WARNING = re.compile(r"^(.+?):([0-9]+):(?:[0-9]+:)? warning: (.*)", re.MULTILINE)
_NO_NAME = re.compile(
    r"'(?:\w+::)*(\w+)' (?:was not declared|does not name|has not been declared|is not a member of '(?:\w+::)?ccu'"
    r"|in namespace '(?:\w+::)?ccu' does not name|is not a namespace-name)"
    r"|(?:undeclared identifier|unknown type name|no arguments to) '(\w+)'"
)
_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_LINK_ERROR = re.compile(r"multiple definition of .*?'|undefined reference to .*?'")


def build_error(output: str) -> UserCodeError:
    lines = [line[:_MOST_LINE_CHARS] for line in output.splitlines()]
    errors = [(at, match) for at, line in enumerate(lines) if (match := _ERROR.match(line))]
    if errors:
        file, line, message = errors[0][1].groups()
        error = UserCodeError(f"it does not compile: {message}{_advice(message)}", file, int(line))
    elif link_error := _LINK_ERROR.search("\n".join(lines)):
        error = UserCodeError(f"it does not link: {link_error[0]}; is there an old copy of a file in its folders?")
    else:
        error = UserCodeError(f"it does not build: {lines[0] if lines else 'the compiler was killed'}")
    end = errors[_MOST_ERRORS][0] if len(errors) > _MOST_ERRORS else len(lines)
    error.traceback = tuple(f"  {line}" for line in lines[: min(end, _MOST_LINES)])
    return error


def warnings_in(output: str) -> list[InputWarning]:
    return [
        InputWarning(f"the compiler warns: {message[:_MOST_LINE_CHARS]}", file, int(line))
        for file, line, message in _WARNING.findall(output)
    ]


def _advice(message: str) -> str:
    if missing := _NO_FILE.search(message):
        name = missing[1] or missing[2]
        if name in _TEMPLATE_FILES:
            return f"; {name} comes with the contest's template, so copy the template's files into the folder"
        if re.match(r"(acl|hccl|hcomm|ccu)[/_]", name):
            return "; hcclcheck's stand-in for the API has no such header"
        return "; if it lies outside the operator's folder, name its folder with -I"
    if undeclared := _NO_NAME.search(message):
        name = undeclared[1] or undeclared[2]
        is_ccu = "ccu'" in message or name in ("ccu", "AscendC")
        if header := _header_with(name, is_ccu):
            return f"; it is declared in <{header}>, so include that"
        if is_ccu or re.fullmatch(API_NAME, name):
            return "; if it is a name of the API, hcclcheck's stand-in headers lack it, and -I can supply it"
    return ""


def _header_with(name: str, is_ccu: bool) -> str | None:
    """The header of the API that declares the name."""
    if name in ("ccu", "AscendC"):
        return "hcomm/ccu/ccu_primitives.hpp"
    # Any other word could be the name of a parameter or a field there.
    if not (is_ccu or re.fullmatch(rf"{API_NAME}|\w+_s|[A-Z]\w*[a-z][A-Z]\w+|[A-Z]+_[A-Z0-9_]+|EOK", name)):
        return None
    # From the surest sign of a declaration to the weakest: a type or a macro, an alias, a function, a constant.
    signs = (
        rf"(?:struct|class|enum|union|#define) {name}\b(?! [*&\w]*[,;)])(?!;)|using {name} =",
        rf"(?:typedef .*|\}} ){name};",
        rf"^\w[^=(\n]*[ *&]{name}\(",
        rf"\b{name}(?: =|,$)|^ +{name}$",
    )
    include = RUNTIME / "include"
    headers = sorted(path for path in include.rglob("*.h*") if path.parent.name != "stand_in")
    texts = {path: _COMMENT.sub("", path.read_text()) for path in headers}
    holders = (path for sign in signs for path in headers if re.search(sign, texts[path], re.MULTILINE))
    return next((str(path.relative_to(include)) for path in holders), None)
