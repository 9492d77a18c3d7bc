#!/usr/bin/env python3
"""Packs the npm package `checkrein`, and the one with the binary for a platform."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# As Node.js names them. A Linux binary is static, so one serves both glibc and musl.
PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"]


def pack(manifest: dict[str, object], files: list[Path], destination: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for file in [*files, *CHECKOUT.glob("LICENSE-*")]:
            shutil.copy(file, folder)
        Path(folder, "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        npm = shutil.which("npm") or sys.exit("npm is not on PATH")
        subprocess.run([npm, "pack", "--silent", "--pack-destination", destination], cwd=folder, check=True)


def main() -> None:
    crate = tomllib.loads((CHECKOUT / "hooks/Cargo.toml").read_text())["package"]
    workspace = tomllib.loads((CHECKOUT / "Cargo.toml").read_text())["workspace"]["package"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--version", default=workspace["version"])
    arguments = parser.parse_args()
    destination = arguments.destination.resolve()
    destination.mkdir(parents=True, exist_ok=True)

    common = {"version": arguments.version, "description": crate["description"], "license": workspace["license"]}
    system, processor = arguments.platform.split("-")
    with tempfile.TemporaryDirectory() as folder:
        licences = Path(folder, "LICENSES-OF-DEPENDENCIES")
        licences.write_bytes(subprocess.check_output([sys.executable, CHECKOUT / "packaging/licences.py"]))
        native = {"name": f"checkrein-{arguments.platform}", **common, "os": [system], "cpu": [processor]}
        pack(native, [arguments.binary, licences], destination)
    launcher = {
        "name": "checkrein",
        **common,
        "keywords": crate["keywords"],
        "type": "module",
        "bin": {"checkrein": "checkrein.js"},
        "optionalDependencies": {f"checkrein-{platform}": arguments.version for platform in PLATFORMS},
    }
    pack(launcher, [CHECKOUT / "packaging/npm/checkrein.js", CHECKOUT / "README.md"], destination)


if __name__ == "__main__":
    main()
