"""Stands in for apt-get and apt-cache: mock_apt.py TOOL WORD....

The folder $MACHINE has state.json, a file in missing/ for each package that is not installed, and
the log."""
import json
import os
import subprocess
import sys
from pathlib import Path

MACHINE = Path(os.environ["MACHINE"])
STATE = json.loads((MACHINE / "state.json").read_text())
CLOSURE = {"libheavy-dev": ["libheavy-dev", "libheavy1", "libbase", "libextra"]}
SOURCES = {"libheavy-dev": "heavy", "libheavy1": "heavy (2.0-1)"}


def is_installed(name):
    return not (MACHINE / "missing" / name).exists()


def simulate(names, is_from_nothing):
    if not is_from_nothing:
        if STATE["plan"] is None:
            sys.exit(100)
        print(STATE["plan"])
    for name in (each for name in names for each in CLOSURE.get(name, [name])):
        if is_from_nothing or not is_installed(name):
            print(f"Inst {name} (2.0 Debian:12 [amd64]) []")


def download(name):
    tree = MACHINE / "trees" / name
    for folder in "DEBIAN", "usr/share", "etc":
        (tree / folder).mkdir(parents=True, exist_ok=True)
    (tree / "DEBIAN").chmod(0o755)
    (tree / "DEBIAN/control").write_text(
        f"Package: {name}\nVersion: 2.0\nArchitecture: all\nMaintainer: none\nDescription: mock\n")
    (tree / "etc" / name).write_text("unpacked")
    (tree / "usr/share" / name).symlink_to(f"/etc/{name}")
    subprocess.run(["dpkg-deb", "-Znone", "--build", tree, f"{name}.deb"], check=True,
                   stdout=subprocess.DEVNULL)


def apt_get(words, names):
    if "--simulate" in words:
        return simulate(names[1:], "Dir::State::status=/dev/null" in words)
    with open(MACHINE / "log", "a") as log:
        print(*names, file=log)
    for name in names[1:]:
        if names[0] == "install":
            (MACHINE / "missing" / name).unlink()
        elif STATE["is_offline"]:
            sys.exit(100)
        else:
            download(name)


def apt_cache(names):
    for name in names[1:]:
        print(f"Package: {name}\nReplaces: {STATE['replaces']}")
        print(f"Source: {SOURCES[name]}\n" if name in SOURCES else "")


def main():
    tool, *words = sys.argv[1:]
    plain = [word for word in words if not word.startswith("-") and "::" not in word]
    if plain[0] == "download" and not all("=" in word for word in plain[1:]):
        sys.exit("an installed version need not be in any archive")
    names = [word.partition("=")[0] for word in plain]
    if tool == "apt-get":
        apt_get(words, names)
    else:
        apt_cache(names)


main()
