"""An estimate for programs."""

from collections.abc import Iterator
from typing import Any

from hcclcheck.cost.estimate import Estimate
from hcclcheck.cost.path import LegGroup, leg_groups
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
        "critical_path_groups": list(map(_group_json, leg_groups(found.path))),
        "holdups": [it._asdict() for it in found.holdups],
        "waste": None if found.savings is None else list(_waste_json(found)),
        "seconds_without_needless_handshakes": next(
            (it.seconds_after for it in found.savings or () if it.kind == "needless-handshake"), None
        ),
        "notes": list(found.notes),
    }


def _group_json(group: LegGroup) -> dict[str, Any]:
    return {
        "source": group.source and group.source._asdict(),
        "steps": group.steps,
        "tasks": len(group.legs),
        "seconds": group.seconds,
    }


def _waste_json(found: Estimate) -> Iterator[dict[str, Any]]:
    for number, saving in enumerate(found.savings or ()):
        for place in saving.places:
            yield {
                "kind": place.kind,
                "message": place.message,
                "bytes": place.size,
                "tasks": list(map(task_object, place.tasks)),
                "group": number,
                "seconds_saved": found.seconds_saved(saving),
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
