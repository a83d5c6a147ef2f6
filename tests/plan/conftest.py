import json

import pytest


@pytest.fixture
def planned(hccl):
    def run(model, bound, *flags):
        text = model if isinstance(model, str) else json.dumps({"call": model})
        outcome = hccl("plan", "-", "--memory", bound, "--format", "json", *flags, stdin=text)
        return json.loads(outcome.stdout) | {"exit": outcome.exit_code}

    return run
