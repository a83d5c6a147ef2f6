"""An estimate for programs."""

from typing import Any

from hcclcheck.cost.estimate import Estimate
from hcclcheck.cost.usage import Usage
from hcclcheck.reports.json_report import case_heading, task_object


def estimate_json(found: Estimate) -> dict[str, Any]:
    return {
        **case_heading(found.result),
        "topology": str(found.network.topology),
        "network": found.network.speeds.origin,
        "seconds": found.seconds,
        "lower_bound_seconds": found.bound and found.bound.seconds,
        "lower_bound_reason": found.bound and found.bound.reason,
        "algorithm_bandwidth": found.algorithm_bandwidth,
        "bus_bandwidth": found.bus_bandwidth,
        **_usage_json(found.usage),
        "critical_path": [
            task_object(leg.task) | {"kind": leg.kind, "start": leg.start, "seconds": leg.seconds} for leg in found.path
        ],
        "waste": found.waste
        and [
            {"kind": it.kind, "message": it.message, "bytes": it.size, "tasks": list(map(task_object, it.tasks))}
            for it in found.waste
        ],
        "seconds_without_needless_handshakes": found.seconds_without_handshakes,
        "notes": list(found.notes),
    }


def _usage_json(usage: Usage | None) -> dict[str, Any]:
    busiest = usage and usage.busiest
    return {
        "links": [{"src": src, "dst": dst, "bytes": size} for (src, dst), size in usage.links.items()] if usage else [],
        "busiest_link": busiest and busiest[0]._asdict() | {"bytes": busiest[1], "seconds": busiest[2]},
        "peak_scratch": usage and usage.scratch,
        "largest_transfer": usage and (usage.largest[1] if usage.largest else 0),
        "streams": usage and usage.streams,
        "notifies": usage and usage.notifies,
        "channels_per_peer": usage and usage.channels,
    }
