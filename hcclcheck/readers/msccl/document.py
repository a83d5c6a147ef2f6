"""From XML text to programs."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from hcclcheck.base.errors import InputError
from hcclcheck.base.limits import MAX_RANKS, check_limit
from hcclcheck.base.spelling import parse_choice
from hcclcheck.documents.noise import without_terminal_codes
from hcclcheck.readers.msccl.attributes import Attributes
from hcclcheck.readers.msccl.program import (
    MOST_CHUNKS_IN_STEP,
    RECEIVES,
    SENDS,
    STEP_TYPES,
    USES_DST,
    USES_SRC,
    Connection,
    Copy,
    Gpu,
    Program,
    Step,
    ThreadBlock,
)

MAX_XML_CHARS = 128 << 20
MAX_XML_DEPTH = 32
MAX_TAG_CHARS = 1 << 20

_FEED_CHARS = 1 << 16
_COLLECTIVES = (
    "allreduce", "allgather", "reducescatter", "alltoall", "broadcast", "reduce", "gather", "scatter",
    "send", "recv", "alltoallv", "custom",
)  # fmt: skip
_PARENTS = {"gpu": "algo", "tb": "gpu", "step": "tb"}
_ROOT = re.compile(r"<algo\s+[\w:]+\s*=", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_DECLARATION = re.compile(r"<!(?:DOCTYPE|ENTITY)", re.IGNORECASE)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\xa0\ud800-\udfff\ufffe\uffff]")
_CUT_OFF = {
    expat.errors.codes[message]
    for message in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN)
}


def read_programs(text: str) -> Iterator[Program]:
    """Each `<algo>` element of the text. What stands around them is other output of the generator."""
    text = _NOT_XML.sub(" ", without_terminal_codes(text))
    # The run times allow `--` inside a comment, as in a quoted command line. XML does not.
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    if declaration := _DECLARATION.search(text):
        line = text.count("\n", 0, declaration.start()) + 1
        raise InputError("DTDs and entities are refused, and no run time reads them; remove the declaration", line=line)
    start, line = 0, 1
    following = _ROOT.search(text)
    while following:
        line += text.count("\n", start, following.start())
        start = following.start()
        following = _ROOT.search(text, following.end())
        yield _Builder(line).build(text[start : following.start() if following else len(text)])


class _RootClosed(Exception):
    """Stops the parser, which would refuse any text after the root element."""


class _Builder:
    _program: Program
    _block: ThreadBlock
    _gpu: int

    def __init__(self, first_line: int) -> None:
        self._lines_before = first_line - 1
        self._open: list[str] = []
        self._parser = expat.ParserCreate("utf-8")
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end

    def build(self, text: str) -> Program:
        try:
            self._feed(text)
        except _RootClosed:
            _check_numbering(self._program)
        except expat.ExpatError as error:
            raise InputError(self._describe(error.code), line=self._lines_before + error.lineno) from None
        except InputError as error:
            raise InputError(error.message, line=self._line) from None
        return self._program

    @property
    def _line(self) -> int:
        return self._lines_before + self._parser.CurrentLineNumber

    def _feed(self, text: str) -> None:
        fed = 0
        for start in range(0, len(text), _FEED_CHARS):
            piece = text[start : start + _FEED_CHARS].encode()
            self._parser.Parse(piece)
            fed += len(piece)
            # expat reads an unfinished tag again with each piece.
            check_limit("characters in one tag", fed - self._parser.CurrentByteIndex, MAX_TAG_CHARS)
        self._parser.Parse(b"", True)

    def _describe(self, code: int) -> str:
        if code in _CUT_OFF:
            return f"the XML ends inside <{self._open[-1] if self._open else 'algo'}>, so the file is cut off"
        return f"this is not well-formed XML: {expat.ErrorString(code)}"

    def _start(self, name: str, values: dict[str, str]) -> None:
        name = name.lower()
        parent = self._open[-1] if self._open else None
        self._open.append(name)
        check_limit("depth of XML elements", len(self._open), MAX_XML_DEPTH)
        attributes = Attributes(name, values)
        if parent is None:
            self._program = _algo(attributes, self._line)
        elif name == "copy":
            self._program.old_dialect = True
            self._add_copy(values)
        elif name in _PARENTS and all(outer == "algo" or outer in _PARENTS for outer in self._open):
            if parent != _PARENTS[name]:
                raise InputError(f"<{name}> stands in <{parent}>, and belongs in <{_PARENTS[name]}>")
            {"gpu": self._add_gpu, "tb": self._add_block, "step": self._add_step}[name](attributes)

    def _end(self, _name: str) -> None:
        self._open.pop()
        if not self._open:
            raise _RootClosed

    def _add_gpu(self, attributes: Attributes) -> None:
        program = self._program
        self._gpu = attributes.number("id", most=(program.gpu_count or MAX_RANKS) - 1)
        if self._gpu in program.gpus:
            raise InputError(f"gpu {self._gpu} is already on line {program.gpus[self._gpu].line}")
        inputs, outputs = (attributes.optional(key) or 0 for key in ("i_chunks", "o_chunks"))
        program.gpus[self._gpu] = Gpu(inputs, outputs, attributes.number("s_chunks"), self._line)

    def _add_copy(self, values: dict[str, str]) -> None:
        # No loader reads the element, so a bad one is no reason to refuse the file.
        offset = values.get("o_off", "").strip()
        if "gpu" in self._open and re.fullmatch(r"[0-9]{1,9}", offset):
            self._program.copies.append(Copy(self._gpu, int(offset), self._line))

    def _add_block(self, attributes: Attributes) -> None:
        gpu, blocks = self._gpu, self._program.blocks
        number, channel = attributes.number("id"), attributes.number("chan")
        send, receive = attributes.number("send", least=-1), attributes.number("recv", least=-1)
        if (gpu, number) in blocks:
            raise InputError(f"tb {number} of gpu {gpu} is already on line {blocks[gpu, number].line}")
        if gpu in (send, receive):
            raise InputError(f"tb {number} has its own gpu, {gpu}, as a peer; -1 means none")
        outgoing = Connection(gpu, send, channel) if send >= 0 else None
        incoming = Connection(receive, gpu, channel) if receive >= 0 else None
        self._block = blocks[gpu, number] = ThreadBlock(gpu, number, outgoing, incoming, self._line)

    def _add_step(self, attributes: Attributes) -> None:
        block = self._block
        kind = attributes.text("type").lower()
        if kind == "ra":
            raise InputError("no run time runs a step of type 'ra': RCCL refuses the file, and MSCCL ends the tb there")
        if kind not in STEP_TYPES:
            kind = parse_choice("step type", kind, STEP_TYPES)
        if kind in SENDS and block.outgoing is None:
            raise InputError(f"a step of type '{kind}' sends, but tb {block.id} has send=\"-1\"")
        if kind in RECEIVES and block.incoming is None:
            raise InputError(f"a step of type '{kind}' receives, but tb {block.id} has recv=\"-1\"")
        attributes.require("s", "srcbuf", "srcoff", "dstbuf", "dstoff", "cnt")
        step = Step(
            kind,
            attributes.address("srcbuf", "srcoff") if kind in USES_SRC else None,
            attributes.address("dstbuf", "dstoff") if kind in USES_DST else None,
            0 if kind == "nop" else attributes.number("cnt", most=MOST_CHUNKS_IN_STEP),
            attributes.number("depid", least=-1),
            attributes.number("deps", least=-1),
            bool(attributes.number("hasdep", most=1)),
            len(block.steps),
            self._line,
        )
        block.steps.append(step)


def _algo(attributes: Attributes, line: int) -> Program:
    has = attributes.has
    in_place, out_of_place = (attributes.optional(key, most=1) for key in ("inplace", "outofplace"))
    return Program(
        line,
        protocol=parse_choice("proto", attributes.text("proto"), ("Simple", "LL", "LL128")),
        collective=parse_choice("coll", attributes.text("coll"), _COLLECTIVES) if has("coll") else None,
        gpu_count=attributes.optional("ngpus", least=1, most=MAX_RANKS),
        channels=attributes.optional("nchannels"),
        chunks_per_loop=attributes.optional("nchunksperloop", least=1),
        in_place=None if in_place is None else bool(in_place),
        out_of_place=None if out_of_place is None else bool(out_of_place),
        min_bytes=attributes.size("minBytes"),
        max_bytes=attributes.size("maxBytes"),
        old_dialect=not (has("coll") and has("inplace") and has("ngpus")),
    )


def _check_numbering(program: Program) -> None:
    if not program.gpus:
        raise InputError("<algo> holds no <gpu>", line=program.line)
    ranks = program.ranks
    for (gpu, number), block in program.blocks.items():
        if number and (gpu, number - 1) not in program.blocks:
            raise InputError(f"gpu {gpu} has tb {number} but no tb {number - 1}; ids have no gaps", line=block.line)
        for end in filter(None, (block.outgoing, block.incoming)):
            if (peer := max(end.sender, end.receiver)) >= ranks:
                raise InputError(f"tb {number} has the peer {peer}, but there are {ranks} gpus", line=block.line)
