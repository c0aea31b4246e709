"""Findings as text for people, as JSON, and as SARIF 2.1.0 for code scanning services."""

from __future__ import annotations

import json
import os
from urllib.parse import quote

from wavesmith.checker.fault import ERROR, KINDS, NOTE, WARNING
from wavesmith.checker.finding import Finding, Place
from wavesmith.errors import printable

FORMATS = ("text", "json", "sarif")


def format_report(findings: list[Finding], failures: list[str], format: str) -> str:
    """`failures` says why files could not be checked at all; as text, that is for the caller."""
    if format == "text":
        return "".join(finding_text(finding) for finding in findings) + _summary(findings, failures)
    if format == "sarif":
        return json.dumps(_sarif(findings, failures), indent=1) + "\n"
    report: dict[str, object] = {"findings": [finding.to_json() for finding in findings]}
    return json.dumps(report | ({"failures": failures} if failures else {}), indent=1) + "\n"


def finding_text(finding: Finding) -> str:
    lines = [str(finding)]
    if finding.line is None and finding.kernel:
        lines[0] += f" in {finding.kernel}"
    if finding.source:
        lines.append(f"  from {finding.source}")
    if finding.severity != NOTE:
        numbers = [_number(place, finding.file) for place in finding.trail]
        texts = {place: " ".join(place.text.split()) for place in finding.trail}
        for number, place in zip(numbers, finding.trail, strict=True):
            text = texts[place].ljust(max(map(len, texts.values())))
            role = f"{place.role}, from {place.source.position}" if place.source else place.role
            lines.append(f"  {number:>{max(map(len, numbers))}} | {text}  <- {role}")
    return "".join(printable(line) + "\n" for line in lines)


def _number(place: Place, file: str) -> str:
    if place.line is None:
        return f"{place.address or 0:#x}"
    return str(place.line) if place.file == file else str(place)


def _summary(findings: list[Finding], failures: list[str]) -> str:
    severities = [finding.severity for finding in findings]
    counts = [count(severities.count(severity), severity) for severity in (ERROR, WARNING, NOTE)]
    unchecked = [f"{count(len(failures), 'file')} not checked"] if failures else []
    return ", ".join(counts + unchecked) + "\n"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _sarif(findings: list[Finding], failures: list[str]) -> dict[str, object]:
    rules = [
        {"id": kind, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}}
        for kind, (level, text) in KINDS.items()
    ]
    notices = [{"level": "error", "message": {"text": failure}} for failure in failures]
    run = {
        "tool": {"driver": {"name": "wavesmith", "rules": rules}},
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": notices}
        ],
        "results": [_result(finding) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding) -> dict[str, object]:
    kernel = {"logicalLocations": [{"name": finding.kernel, "kind": "function"}]}
    others = [place for place in finding.trail if place is not finding.place]
    for position in finding.source.positions() if finding.source else []:
        others.append(Place(position.path, position.line, None, finding.place.text))
        others[-1].role = "source"
    return {
        "ruleId": finding.kind,
        "level": finding.severity,
        "message": {"text": finding.message},
        "locations": [_location(finding.place) | kernel],
        "relatedLocations": [
            {"id": number, "message": {"text": f"{place.role}: {place.text}"}} | _location(place)
            for number, place in enumerate(others)
        ],
    }


def _location(place: Place) -> dict[str, object]:
    uri = quote(place.file.replace(os.sep, "/"), errors="surrogateescape")
    physical: dict[str, object] = {
        "artifactLocation": {"uri": f"file://{uri}" if uri.startswith("/") else uri}
    }
    if place.line is not None:
        physical["region"] = {"startLine": place.line}
    elif place.address is not None:
        physical["address"] = {"absoluteAddress": place.address}
    return {"physicalLocation": physical}
