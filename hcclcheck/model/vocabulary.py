"""The collectives, data types and operators, and the ways in which people spell them."""

from hcclcheck.base.spelling import parse_choice

DTYPE_SIZES = {
    "int8": 1, "int16": 2, "int32": 4, "int64": 8, "int128": 16,
    "uint8": 1, "uint16": 2, "uint32": 4, "uint64": 8,
    "fp16": 2, "fp32": 4, "fp64": 8, "bfp16": 2,
    "hif8": 1, "fp8e4m3": 1, "fp8e5m2": 1, "fp8e8m0": 1,
}  # fmt: skip
FLOAT_DTYPES = frozenset(name for name in DTYPE_SIZES if "int" not in name)
# By the numbers of HcclDataType.
_FIRST_DTYPES = (
    "int8", "int16", "int32", "fp16", "fp32", "int64", "uint64", "uint8", "uint16", "uint32", "fp64", "bfp16", "int128",
)  # fmt: skip
HCCL_DTYPES = dict(enumerate(_FIRST_DTYPES)) | {14: "hif8", 15: "fp8e4m3", 16: "fp8e5m2", 17: "fp8e8m0"}
OPERATORS = ("sum", "prod", "max", "min")
COLLECTIVES = (
    "allgather", "allgatherv", "allreduce", "alltoall", "alltoallv", "alltoallvc", "batchsendrecv", "broadcast",
    "gather", "reduce", "reducescatter", "reducescatterv", "scatter", "sendrecv", "custom",
)  # fmt: skip

COLLECTIVE_ALIASES = {
    "bcast": "broadcast", "all2all": "alltoall", "all2allv": "alltoallv", "all2allvc": "alltoallvc",
    "sendreceive": "sendrecv",
}  # fmt: skip
DTYPE_ALIASES = {
    "float16": "fp16", "half": "fp16", "float32": "fp32", "float": "fp32", "float64": "fp64", "double": "fp64",
    "bf16": "bfp16", "bfloat16": "bfp16", "hifloat8": "hif8",
    "float8e4m3": "fp8e4m3", "float8e5m2": "fp8e5m2", "float8e8m0": "fp8e8m0",
}  # fmt: skip
OPERATOR_ALIASES = {"add": "sum", "product": "prod", "mul": "prod", "maximum": "max", "minimum": "min"}

# A log that `gen` writes has the parameters of the call after these words, as JSON.
PARAMETERS_MARK = "hcclcheck parameters: "
# The doubt that a failed test leaves. A fix of its tasks ends it.
TEST_FAILED = "this test failed, for a reason that its tasks do not show"


def parse_collective(text: str) -> str:
    return parse_choice("collective", _without(text, "hccl_cmd_"), COLLECTIVES, COLLECTIVE_ALIASES)


def parse_dtype(text: str) -> str:
    return parse_choice("data type", _without(text, "hccl_data_type_"), DTYPE_SIZES, DTYPE_ALIASES)


def parse_operator(text: str) -> str:
    return parse_choice("reduce operator", _without(text, "hccl_reduce_"), OPERATORS, OPERATOR_ALIASES)


def _without(text: str, prefix: str) -> str:
    return text[len(prefix) :] if text.lower().startswith(prefix) else text
