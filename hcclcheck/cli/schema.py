"""`hcclcheck schema`."""

import json

import click

_EXAMPLES = """\b
Examples:
  hcclcheck schema -o trace.schema.json
  # then, as the first line of a YAML trace:
  # yaml-language-server: $schema=trace.schema.json
"""


@click.command("schema", epilog=_EXAMPLES)
@click.option("-o", "--output", metavar="FILE", default="-", help="Write it here and not to standard output.")
def command(output: str) -> None:
    """Print the JSON Schema of the trace format.

    With it, an editor completes keys and marks mistakes in YAML and JSON traces.
    """
    from hcclcheck.readers.native.schema import trace_schema
    from hcclcheck.writers.atomic import whole_output

    with whole_output(output) as file:
        file.write(json.dumps(trace_schema(), indent=2) + "\n")
