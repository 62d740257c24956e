"""Builds with maturin, and adds the `lazaretto` command to the wheel.

maturin packs an extension or a program, but not both. Hooks start the command for every tool call,
so it is the Rust program itself and not a Python entry point.
"""

import argparse
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin

Settings = Mapping[str, Any] | None


@contextmanager
def scripts_folder() -> Iterator[Path]:
    """Exists for one step only, so that no later wheel takes up an old command."""
    data = Path(maturin.get_config()["data"])
    (data / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        yield data / "scripts"
    finally:
        shutil.rmtree(data)


def build_command(settings: Settings) -> str:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default=maturin.get_config()["profile"])
    parser.add_argument("--target")
    chosen, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    cargo = [os.environ.get("CARGO", "cargo"), "build", "--locked", "--package=lazaretto-cli"]
    cargo += [f"--{name}={value}" for name, value in vars(chosen).items() if value]
    cargo.append("--message-format=json-render-diagnostics")
    messages = map(json.loads, subprocess.check_output(cargo).splitlines())
    programs = (message.get("executable") for message in messages)
    return next(str(it) for it in programs if it and Path(it).stem == "lazaretto")


def with_command(build: Callable[..., str]) -> Callable[..., str]:
    def hook(
        wheel_directory: str,
        config_settings: Settings = None,
        metadata_directory: str | None = None,
    ) -> str:
        with scripts_folder() as scripts:
            shutil.copy(build_command(config_settings), scripts)
            return build(wheel_directory, config_settings, metadata_directory)

    return hook


build_wheel = with_command(maturin.build_wheel)
build_editable = with_command(maturin.build_editable)
build_sdist = scripts_folder()(maturin.build_sdist)
prepare_metadata_for_build_wheel = scripts_folder()(maturin.prepare_metadata_for_build_wheel)
prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel
