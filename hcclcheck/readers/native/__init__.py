"""Our own trace format, in YAML and JSON.

Text becomes nodes that know their lines (`json_cases`, `yaml_cases`), and nodes become checked values (`parts`).
The pydantic `models` say what is valid. They are slow to import, so `plain` takes the form that we write without them.
"""

from hcclcheck.readers.native.cases import read

__all__ = ["read"]
