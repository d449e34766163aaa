"""``info``: what a bug report needs."""

import argparse
import platform
import re

from cli.command import Commands, Reply, add_command
from viewer.canvas.display import has_display


def register(commands: Commands) -> None:
    add_command(commands, "info", "print versions, the renderer and the models, for a bug report", _info)


def _renderer() -> str:
    if not has_display():
        return "the fallback rasteriser (VTK needs a display)"
    from viewer.canvas.choice import describe_renderer

    return describe_renderer()


def _info(arguments: argparse.Namespace) -> Reply:
    from importlib import metadata

    from assets import asset_path
    from regress.models import SHIPPED, load_model
    from simulate.operation import SIMULATOR_VERSION

    installed = {
        package.name.lower().replace("_", "-"): package.version for package in metadata.distributions()
    }
    required = {re.split(r"[^\w-]", line)[0].lower() for line in metadata.requires("breastplan") or ()}
    libraries = {name: installed[name] for name in sorted(required & set(installed))}
    cards = {name: load_model(name).card for name in SHIPPED}
    facts = {
        "breastplan": installed["breastplan"],
        "python": platform.python_version(),
        "system": platform.platform(),
        "renderer": _renderer(),
        "simulator_version": SIMULATOR_VERSION,
    }
    files = sorted(path.name for path in asset_path("models").iterdir())
    lines = [
        *(f"{name.replace('_', ' ')}: {value}" for name, value in facts.items()),
        *("shape model {kind}: {cases} {trained_on}".format(**card) for card in cards.values()),
        f"model files: {', '.join(files)}",
        f"libraries: {', '.join(f'{name} {version}' for name, version in libraries.items())}",
    ]
    return Reply({**facts, "models": cards, "model_files": files, "libraries": libraries}, "\n".join(lines))
