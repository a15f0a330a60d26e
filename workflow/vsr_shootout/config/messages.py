"""Mistakes in a study, worded so that each names the key and the likely fix."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = get_close_matches(name.lower(), known, n=1)
    return f"unknown {what} {name!r}; " + (f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}")


def explain(error: ValidationError, schema: dict[str, Any]) -> Iterator[str]:
    """One line per mistake. `schema` is the JSON schema of the model that refused."""
    details = error.errors()
    misspelt = set()  # a misspelt key is also a missing one: say it once
    for detail in details:
        if detail["type"] == "extra_forbidden":
            *parent, key = detail["loc"]
            _, node = _follow(parent, schema)
            misspelt |= {(*parent, meant) for meant in get_close_matches(str(key).lower(), node["properties"], n=1)}
    for detail in details:
        if not (detail["type"] == "missing" and detail["loc"] in misspelt):
            yield _line(detail, schema)


def _line(detail: ErrorDetails, schema: dict[str, Any]) -> str:
    location, context = list(detail["loc"]), detail.get("ctx", {})
    keys, _ = _follow(location, schema)
    tag = context.get("discriminator", "").strip("'")
    match detail["type"]:
        case "extra_forbidden":
            text = unknown("key", str(location[-1]), _follow(location[:-1], schema)[1]["properties"])
        case "missing":
            text = "this key is required; add it"
        case "union_tag_invalid":
            keys.append(tag)
            text = unknown(tag, context["tag"], context["expected_tags"].replace("'", "").split(", "))
        case "union_tag_not_found":
            text = f"add the key `{tag}`, one of {', '.join(_variants(_follow(location, schema)[1], schema))}"
        case "literal_error":
            text = unknown(
                "value", str(detail["input"]), context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            )
        case "value_error":
            text = str(context["error"])
        case _ if detail["input"] is None:
            text = "this has no value; give one, or remove it"
        case "model_type" | "model_attributes_type" | "dict_type":
            text = f"expected `key: value` pairs, found {detail['input']!r}"
        case "list_type":
            text = f"expected a list such as [a, b], found {detail['input']!r}"
        case _:
            text = f"{detail['msg']}; found {detail['input']!r}"
    return f"{'.'.join(keys)}: {text}" if keys else text


def _follow(location: list[int | str], schema: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """The keys as the user wrote them, without the union tags that pydantic adds, and the schema there."""
    keys, node = [], schema
    for step in location:
        variants = _variants(node, schema)
        if step in variants:
            node = variants[str(step)]
            continue
        keys.append(str(step))
        child = node.get("properties", {}).get(step) or node.get("items") or node.get("additionalProperties")
        options = _options(child, schema) if isinstance(child, dict) else []
        node = options[0] if len(options) == 1 and not _variants(options[0], schema) else {"anyOf": options}
    return keys, node


def _options(node: dict[str, Any], schema: dict[str, Any]) -> list[dict[str, Any]]:
    if "$ref" in node:
        return [schema["$defs"][node["$ref"].rpartition("/")[2]]]
    if alternatives := node.get("anyOf", node.get("oneOf")):
        return [option for alternative in alternatives for option in _options(alternative, schema)]
    return [] if node.get("type") == "null" else [node]


def _variants(node: dict[str, Any], schema: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The members of a tagged union, by tag."""
    return {
        field["const"]: option
        for option in node.get("anyOf", [])
        for name, field in option.get("properties", {}).items()
        if name in ("type", "kind") and "const" in field
    }
