"""Installs the wheel and the npm package as a user would, and upgrades them: installs.py WHEEL BINARY."""

import functools
import json
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
import threading
import unittest
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
WHEEL, BINARY = sys.argv[1:3]
EVENT = json.dumps({"tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}})


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Installs(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.command = self.home / ".local/bin/checkrein"

    def run_as_user(self, *words):
        variables = {"HOME": str(self.home), "PATH": f"{self.command.parent}:{os.environ['PATH']}"}
        done = subprocess.run(words, env=variables, cwd=self.home, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def assert_hook_is_native_and_denies(self):
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        words = shlex.split(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"])
        self.assertEqual(Path(words[0]).read_bytes()[:4], b"\x7fELF", words)
        # With no PATH, neither Node.js nor Python could be started.
        reply = subprocess.check_output(words, input=EVENT, text=True, env={"HOME": str(self.home), "PATH": ""})
        self.assertEqual(json.loads(reply)["hookSpecificOutput"]["permissionDecision"], "deny")

    def start_registry(self):
        self.registry = self.home / "registry"
        server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=self.registry))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"
        settings = [f"registry={self.url}", f"prefix={self.home}/.local", "prefer-online=true", "audit=false"]
        (self.home / ".npmrc").write_text("\n".join([*settings, "update-notifier=false"]))

    def publish(self, version):
        pack = [CHECKOUT / "packaging/npm/pack.py", BINARY, "linux-x64", self.registry, "--version", version]
        subprocess.run(pack, check=True, stdout=subprocess.DEVNULL)
        for archive in self.registry.glob(f"*-{version}.tgz"):
            with tarfile.open(archive) as content:
                manifest = json.load(content.extractfile("package/package.json"))
            manifest["dist"] = {"tarball": f"{self.url}/{archive.name}"}
            listing = {"name": manifest["name"], "dist-tags": {"latest": version}, "versions": {version: manifest}}
            (self.registry / manifest["name"]).write_text(json.dumps(listing))
            os.utime(self.registry / manifest["name"], (0, int(version[0]) * 1000))

    def test_the_wheel(self):
        install = ["uv", "tool", "install", "--offline", "--python", sys.executable, WHEEL]
        self.run_as_user(*install)
        self.run_as_user(CHECKOUT / "packaging/check-binary", self.command)
        self.assertNotIn("in a cache", self.run_as_user("checkrein", "install", "claude"))
        self.assert_hook_is_native_and_denies()
        self.run_as_user(*install, "--reinstall", "--force")
        self.assert_hook_is_native_and_denies()
        self.assertIn("denied a trial command", self.run_as_user("checkrein", "doctor"))
        self.run_as_user("uv", "tool", "uninstall", "checkrein")
        self.assertIn("in a cache", self.run_as_user("uvx", *install[3:6], "--from", WHEEL, "checkrein", "install"))

    def test_the_npm_package(self):
        self.start_registry()
        self.publish("1.0.0")
        self.run_as_user("npm", "install", "-g", "--ignore-scripts", "checkrein")
        self.assertNotIn("in a cache", self.run_as_user("checkrein", "install", "claude"))
        self.assert_hook_is_native_and_denies()
        self.assertEqual(self.command.read_bytes()[:4], b"\x7fELF", "the launcher has stepped aside")
        self.run_as_user(CHECKOUT / "packaging/check-binary", self.command)
        self.run_as_user("checkrein", "install", "claude")

        self.publish("2.0.0")
        self.run_as_user("npm", "install", "-g", "checkrein@latest")
        self.assertIn("checkrein@2.0.0", self.run_as_user("npm", "list", "-g"))
        self.assert_hook_is_native_and_denies()
        self.assertIn("denied a trial command", self.run_as_user("checkrein", "doctor"))
        self.run_as_user("npm", "uninstall", "-g", "checkrein")
        self.assertFalse(self.command.is_symlink())
        self.assertIn("in a cache", self.run_as_user("npx", "--yes", "checkrein", "install", "claude"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
