"""The compiler's and the loader's complaints, as errors that name the user's file and line."""

import re

from hcclcheck.base.errors import UserCodeError

API_NAME = r"(?:Hccl|Hcomm|acl|Ccu|Comm[A-Z]|HCCL_|HCOMM_|ACL_|COMM_|CCU_)\w+"
_MOST_ERRORS = 3
_MOST_LINES = 40
_MOST_LINE_CHARS = 300
_TEMPLATE_FILES = ("common.h", "log.h", "hccl.h", "custom.h", "binary_stream.h")
_ERROR = re.compile(r"(.+?):([0-9]+):(?:[0-9]+:)? (?:fatal )?error: (.*)")
_NO_FILE = re.compile(r"(\S+): No such file|'(\S+)' file not found")
_NO_NAME = re.compile(
    rf"'({API_NAME})' (?:was not declared|does not name|has not been declared)"
    r"|'(\w+)' is not a member of '(?:\w+::)?ccu'"
    rf"|(?:undeclared identifier|unknown type name) '({API_NAME})'"
)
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


def _advice(message: str) -> str:
    if missing := _NO_FILE.search(message):
        name = missing[1] or missing[2]
        if name in _TEMPLATE_FILES:
            return f"; {name} comes with the contest's template, so copy the template's files into the folder"
        if re.match(r"(acl|hccl|hcomm|ccu)[/_]", name):
            return "; hcclcheck's stand-in for the API has no such header"
        return "; if it lies outside the operator's folder, name its folder with -I"
    if _NO_NAME.search(message):
        return "; if it is a name of the API, hcclcheck's stand-in headers lack it"
    return ""
