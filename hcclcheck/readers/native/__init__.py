"""Our own trace format, in YAML and JSON.

Text becomes nodes that know their lines (`json_cases`, `yaml_cases`), and nodes become checked values (`parts`).
The pydantic `models` say what is valid. Tasks are many, so `plain` takes those in the form that we write without them.
"""

from hcclcheck.readers.native.cases import read

__all__ = ["read"]
