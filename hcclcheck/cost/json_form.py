"""An estimate for programs."""

from collections.abc import Iterator
from typing import Any

from hcclcheck.cost.estimate import Estimate
from hcclcheck.cost.path import LegGroup, leg_groups
from hcclcheck.cost.usage import Usage
from hcclcheck.reports.json_report import case_heading, task_object


def estimate_json(estimate: Estimate) -> dict[str, Any]:
    return {
        **case_heading(estimate.result),
        "topology": str(estimate.network.topology),
        "network": estimate.network.speeds.origin,
        "seconds": estimate.seconds,
        "lower_bound_seconds": estimate.bound and estimate.bound.seconds,
        "lower_bound_reason": estimate.bound and estimate.bound.reason,
        "algorithm_bandwidth": estimate.algorithm_bandwidth,
        "bus_bandwidth": estimate.bus_bandwidth,
        **_usage_json(estimate.usage),
        "critical_path": [
            task_object(leg.task) | {"kind": leg.kind, "start": leg.start, "seconds": leg.seconds}
            for leg in estimate.path
        ],
        "critical_path_groups": list(map(_group_json, leg_groups(estimate.path))),
        "holdups": [holdup._asdict() for holdup in estimate.holdups],
        "waste": None if estimate.savings is None else list(_waste_json(estimate)),
        "seconds_without_needless_handshakes": next(
            (saving.seconds_after for saving in estimate.savings or () if saving.kind == "needless-handshake"), None
        ),
        "notes": list(estimate.notes),
    }


def _group_json(group: LegGroup) -> dict[str, Any]:
    return {
        "source": group.source and group.source._asdict(),
        "steps": group.steps,
        "tasks": len(group.legs),
        "seconds": group.seconds,
    }


def _waste_json(estimate: Estimate) -> Iterator[dict[str, Any]]:
    for number, saving in enumerate(estimate.savings or ()):
        for place in saving.places:
            yield {
                "kind": place.kind,
                "message": place.message,
                "bytes": place.size,
                "tasks": list(map(task_object, place.tasks)),
                "group": number,
                "seconds_saved": estimate.seconds_saved(saving),
            }


def _usage_json(usage: Usage | None) -> dict[str, Any]:
    busiest = usage and usage.busiest
    return {
        "links": [{"src": src, "dst": dst, "bytes": size} for (src, dst), size in usage.links.items()] if usage else [],
        "busiest_link": busiest and busiest.resource._asdict() | {"bytes": busiest.size, "seconds": busiest.seconds},
        "peak_scratch": usage and usage.scratch,
        "largest_transfer": usage and (usage.largest.size if usage.largest else 0),
        "streams": usage and usage.streams,
        "notifies": usage and usage.notifies,
        "channels_per_peer": usage and usage.channels,
        "ccu": [{"die": die.die, **die.counts} for die in usage.ccu] if usage else [],
    }
