import subprocess
from pathlib import Path


def crates(package):
    tree = [
        "cargo",
        "tree",
        "--locked",
        "--edges=normal,build",
        "--prefix=none",
        "--format={p}|{f}",
    ]
    lines = subprocess.check_output([*tree, "-p", package], cwd=Path(__file__).parent, text=True)
    return {tuple(line.removesuffix(" (*)").split("|")) for line in lines.splitlines()}


def test_the_extension_and_the_command_share_one_build_of_the_engine():
    """Or installing from source compiles it twice. python/Cargo.toml lists what must match."""
    command = crates("lazaretto-cli")
    shared = {name for name, _ in command}
    assert {it for it in crates("lazaretto-python") - command if it[0] in shared} == set()
