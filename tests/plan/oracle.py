"""A stack machine that follows the rules word for word, and brute force over it. It shares no code with the planner."""

from fractions import Fraction
from itertools import product

EXAMPLE = """\
call:
  name: f
  memory: [10, 10]
  calls:
    - name: g
      checkpoint: 1
      memory: [100, 100]
      calls:
        - {name: h, checkpoint: 1, memory: [1000]}
"""


def all_calls(call):
    return [call, *(below for callee in call.get("calls", []) for below in all_calls(callee))]


def cost_of(call):
    return Fraction(str(call["cost"])) if "cost" in call else sum(sum(it["memory"]) for it in all_calls(call))


class Machine:
    """Runs a step with the calls of these numbers checkpointed."""

    def __init__(self, root, numbers):
        self.checkpointed = {id(call) for number, call in enumerate(all_calls(root)) if number in numbers}
        self.stack, self.heights, self.cost, self.events = [], [0], 0, []
        self.forward(root)
        self.backward(root)
        assert not self.stack
        self.peak = max(self.heights)

    def push(self, size):
        self.stack.append(size)
        self.heights.append(sum(self.stack))

    def pop(self, size):
        assert self.stack.pop() == size
        self.heights.append(sum(self.stack))

    def forward(self, call):
        self.events.append(("run", call))
        self.push(call["memory"][0])
        for callee, size in zip(call.get("calls", []), call["memory"][1:], strict=True):
            if id(callee) in self.checkpointed:
                self.push(callee["checkpoint"])
                self.events += [("run", it) for it in all_calls(callee)]
            else:
                self.forward(callee)
            self.push(size)

    def backward(self, call):
        for callee, size in reversed(list(zip(call.get("calls", []), call["memory"][1:], strict=True))):
            self.pop(size)
            if id(callee) in self.checkpointed:
                self.pop(callee["checkpoint"])
                self.cost += cost_of(callee)
                self.forward(callee)
            self.backward(callee)
        self.pop(call["memory"][0])
        self.events.append(("reversed", call))


def every_plan(root, per_routine=False, checkpoint_weight=0, routine_weight=0):
    """(peak, objective) for each set of checkpointed calls."""
    calls = all_calls(root)
    key = {number: call["name"] if per_routine else number for number, call in enumerate(calls) if number}
    keys, plans = sorted(set(key.values())), {}
    for states in product([False, True], repeat=len(keys)):
        numbers = frozenset(number for number in key if states[keys.index(key[number])])
        machine = Machine(root, numbers)
        routines = len({calls[number]["name"] for number in numbers})
        plans[numbers] = machine.peak, machine.cost + checkpoint_weight * len(numbers) + routine_weight * routines
    return plans


SIZES = {
    "small": lambda rng: rng.choice([0, rng.randint(1, 9), rng.randint(1, 100)]),
    "millions": lambda rng: rng.randint(0, 3) * 10**5 + rng.randint(0, 3),
    "bytes": lambda rng: rng.randint(0, 3) * 2**32 + rng.randint(0, 3),
    "any": lambda rng: rng.randint(0, 10 ** rng.randint(0, 17)),
}


def random_tree(rng, count, size, routines=4):
    calls = []
    for _ in range(count):
        call = {"name": f"r{rng.randrange(routines)}", "checkpoint": size(rng) // rng.choice([1, 1, 16, 2**40])}
        call["memory"] = [size(rng)]
        if rng.random() < 0.3:
            call["cost"] = rng.choice([size(rng), rng.randint(0, 40) / 8])
        if calls:
            caller = rng.choice(calls)
            caller.setdefault("calls", []).append(call)
            caller["memory"].append(size(rng))
        calls.append(call)
    return calls[0]


def written_out(call):
    """The call with every `repeat` below it replaced by copies."""
    callees, memory = [], call["memory"][:1]
    for callee, size in zip(call.get("calls", []), call["memory"][1:], strict=True):
        for _ in range(callee.get("repeat", 1)):
            callees.append(written_out(callee))
            memory.append(size)
    return {key: value for key, value in call.items() if key != "repeat"} | {"calls": callees, "memory": memory}


def random_layers(rng, size, most_calls):
    """A tree with repeats at any depth, in which one subtree may stand in two places."""
    while True:
        root = random_tree(rng, rng.randint(2, 6), size)
        below = all_calls(root)[1:]
        for call in below:
            call["repeat"] = rng.choice([1, 1, 2, 3])
        if rng.random() < 0.5:
            root["calls"].insert(rng.randint(0, len(root["calls"])), rng.choice(below))
            root["memory"].append(size(rng))
        if len(all_calls(written_out(root))) <= most_calls:
            return root
