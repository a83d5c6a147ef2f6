"""From traces to facts: which tasks run, what orders them, and what the buffers hold. It knows no codes and no words.

`analyse` is the one entry. Other packages import only the names here.
"""

from hcclcheck.engine.blocks import Blocks
from hcclcheck.engine.conflicts import Conflict
from hcclcheck.engine.content import Content, Layer, Source, stacked
from hcclcheck.engine.edges import NONE
from hcclcheck.engine.facts import Facts, analyse
from hcclcheck.engine.frontier import Frontier
from hcclcheck.engine.graph import Run
from hcclcheck.engine.history import History, Origin, Stop
from hcclcheck.engine.layout import Region, Space
from hcclcheck.engine.moves import Access, Move, Touch
from hcclcheck.engine.replay import BadOperand, Piece, Replay, ReplaySettings, Sum
from hcclcheck.engine.results import WrongRange
