"""A registry of a few made-up npm and Python packages, on loopback."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 4873
URL = f"http://127.0.0.1:{PORT}"
VERSIONS = ["1.0.0", "1.1.0", "2.0.0-rc.1"]
PYTHON_VERSIONS = ["1.0.0", "1.1.0", "2.0.0rc1"]
# Each name, with what it depends on. Every package has a program of its name, which prints its arguments.
PACKAGES = {"alpha": [], "beta": [], "gamma": ["beta"], "show": []}


def tarball(manifest):
    program = f"#!/usr/bin/env node\nconsole.log('SAW {manifest['version']}', JSON.stringify(process.argv.slice(2)))\n"
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in {"package.json": json.dumps(manifest), "cli.js": program}.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def wheel(name, version):
    info = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {other}\n" for other in PACKAGES.get(name, []))
    files = {
        f"{name}.py": f"import sys\ndef main():\n    print('SAW {version}', sys.argv[1:])\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return packed.getvalue()


def npm_pages(name):
    versions = {}
    for version in VERSIONS:
        needs = dict.fromkeys(PACKAGES[name], "^1.0.0")
        manifest = {"name": name, "version": version, "bin": {name: "cli.js"}, "dependencies": needs}
        path, packed = f"/{name}/-/{name}-{version}.tgz", tarball(manifest)
        yield path, packed
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(packed).digest()).decode()
        dist = {"tarball": URL + path, "integrity": integrity, "shasum": hashlib.sha1(packed).hexdigest()}
        versions[version] = {**manifest, "dist": dist}
    time = dict.fromkeys(VERSIONS, "2020-01-01T00:00:00.000Z")
    yield f"/{name}", json.dumps({"name": name, "dist-tags": {"latest": "1.1.0"}, "versions": versions, "time": time})


def python_pages(name, wheels):
    yield from ((f"/files/{file}", packed) for file, packed in wheels.items())
    links = "".join(f'<a href="/files/{file}">{file}</a>' for file in wheels)
    yield f"/simple/{name}/", f"<!DOCTYPE html><html><body>{links}</body></html>"


def serve(pip_wheel: Path):
    """`uv venv --seed` and pipx fetch pip, so a real one is served too."""
    pages = dict(python_pages("pip", {pip_wheel.name: pip_wheel.read_bytes()}))
    for name in [*PACKAGES, "setuptools", "wheel"]:
        wheels = {f"{name}-{version}-py3-none-any.whl": wheel(name, version) for version in PYTHON_VERSIONS}
        pages.update(python_pages(name, wheels))
    for name in PACKAGES:
        pages.update(npm_pages(name))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path, "")
            body = page.encode() if isinstance(page, str) else page
            self.send_response(200 if page else 404)
            self.send_header("Content-Type", "text/html" if self.path.startswith("/simple") else "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_POST = do_GET

        def log_message(self, *_):
            pass

    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever, daemon=True).start()
