"""Write the tables of reference.md from the docstrings and from each command's --help."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from typer.main import get_command

import cage_audit
from cage_audit import api
from cage_audit.cli.main import app

PAGE = Path(__file__).with_suffix(".md")


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def summary(text: str | None) -> str:
    return " ".join((text or "").partition("\n\n")[0].split())


def functions(*modules: ModuleType) -> Iterator[str]:
    yield "| Function | Does |\n|---|---|\n"
    for module in modules:
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                bare = [
                    each.replace(annotation=each.empty)
                    for each in inspect.signature(function).parameters.values()
                ]
                call = f"{'api.' * (module is api)}{name}{inspect.Signature(bare)}"
                yield row(f"`{call}`", summary(function.__doc__))


def commands(group: Any, before: str = "") -> Iterator[tuple[str, Any]]:
    """All but the workflow's own steps, which have a panel of their own in --help."""
    for name, command in group.commands.items():
        if isinstance(command.rich_help_panel, str):
            continue
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield before + name, command


def described(parameter: Any) -> tuple[str, str, str]:
    """An option's names, default and meaning."""
    default = parameter.show_default if isinstance(parameter.show_default, str) else None
    if default is None and parameter.default is not None and parameter.default is not False:
        default = f"`{parameter.default}`"
    shown = ", ".join(f"`{name}`" for name in parameter.opts)
    return shown, "required" if parameter.required else default or "", parameter.help or ""


def options() -> Iterator[str]:
    """An option that an earlier command has, word for word, is only named."""
    yield "| Command or option | Default | Meaning |\n|---|---|---|\n"
    first_in: dict[tuple[str, str, str], str] = {}
    for name, command in commands(get_command(app)):
        words, told, own, alike = [name], [f"**{summary(command.help)}**"], [], defaultdict(list)
        for parameter in command.params:
            if parameter.param_type_name == "argument":
                words.append(parameter.metavar or parameter.name.upper())
                told += [f"`{words[-1]}`: {parameter.help}"] * bool(parameter.help)
            elif (owner := first_in.setdefault(option := described(parameter), name)) == name:
                own.append(row(*option))
            else:
                alike[owner].append(option[0])
        told += [f"As for `{owner}`: {', '.join(names)}." for owner, names in alike.items()]
        yield row(f"**`cage-audit {' '.join(words)}`**", "", " ".join(told))
        yield from own


def page() -> str:
    tables = {"functions": functions(cage_audit, api), "commands": options()}
    return re.sub(
        r"(<!-- (\w+), by reference.py -->\n)(\|.*\n)*",
        lambda found: found[1] + "".join(tables[found[2]]),
        PAGE.read_text(encoding="utf-8"),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
