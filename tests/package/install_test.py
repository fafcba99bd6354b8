"""Nothing here touches the system: each way of installing goes to a scratch folder outside the checkout."""
import json
import math
import os
import re
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

from scratch_daemon import BUILD, ROOT, Daemon

CONSUMER = Path(__file__).parent / "consumer"


class Install(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def call(self, *command, **options):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=1200,
                              **options)
        self.assertEqual(done.returncode, 0, f"{command}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        return done.stdout

    def check_main_job(self, programs, *flags):
        """Readings in, a fit out, a dashboard, and the same after a restart."""
        def bayesctl(*arguments, text=""):
            return self.call(programs / "bayesctl", *arguments, input=text, env=daemon.environment)

        gumbel_quantiles = (10 - 2 * math.log(-math.log((i + 0.5) / 500)) for i in range(500))
        with Daemon(*flags, program=programs / "bayesd") as daemon:
            bayesctl("define", "peak", "model=gev")
            bayesctl("push", text="".join(f"peak {value}\n" for value in gumbel_quantiles))
            fitted = json.loads(bayesctl("refit", "peak", "--json"))
            for estimate, truth in zip(fitted["mean"], (10, 2, 0), strict=True):
                self.assertAlmostEqual(estimate, truth, delta=0.03)
            with urllib.request.urlopen(f"http://{daemon.http}/") as page:
                self.assertIn(b"<title>", page.read())
            daemon.stop()
            daemon.start()
            self.assertEqual(daemon.ask("get", name="peak")["n"], 500)

    def check_consumer(self, program, **variables):
        with Daemon() as daemon:
            self.assertEqual(self.call(program, env={**daemon.environment, **variables}), "2.5 0.5\n")

    def check_cmake_consumer(self, *options):
        self.call("cmake", "-S", CONSUMER, "-B", "consumer", "-G", "Ninja", *options)
        self.call("cmake", "--build", "consumer")
        self.check_consumer("consumer/consumer")

    def check_client(self, prefix):
        self.check_cmake_consumer(f"-DCMAKE_PREFIX_PATH={prefix}")
        [description] = prefix.glob("**/bayesd.pc")
        flags = self.call("pkg-config", "--cflags", "--libs", "bayesd",
                          env={**os.environ, "PKG_CONFIG_PATH": description.parent})
        self.call("cc", CONSUMER / "main.c", "-o", "plain", *flags.split())
        self.check_consumer("./plain", LD_LIBRARY_PATH=description.parents[1])

    def unpack(self):
        [package] = BUILD.glob("bayesd_*.deb")
        self.call("dpkg-deb", "--raw-extract", package, "root")
        return self.folder / "root"

    def test_the_debian_package(self):
        root = self.unpack()
        self.check_main_job(root / "usr/bin", "--config", root / "etc/bayesd/bayesd.ini")
        self.check_client(root / "usr")
        self.assertRegex((root / "DEBIAN/control").read_text(), r"(?m)^Depends:.* libzmq5.* r-mathlib")
        self.assertTrue((root / "usr/share/bash-completion/completions/bayesctl").exists())
        for linked in ("tools/grafana/bayesd.json", "tools/examples/push.py"):
            self.assertTrue((root / "usr/share/doc/bayesd" / linked).exists())
        for program in ("bayesd", "bayesctl"):
            self.assertIn("--control", self.call("man", "-M", root / "usr/share/man", program))

    def test_the_example_specs_are_valid(self):
        root = self.unpack()
        example = (root / "etc/bayesd/bayesd.ini").read_text()
        (self.folder / "all.ini").write_text(re.sub(r"(?m)^;(?=\S)", "", example))
        with Daemon("--config", self.folder / "all.ini", program=root / "usr/bin/bayesd") as daemon:
            self.assertEqual(daemon.ask("get", name="boiler/temp")["model"], "level")

    def test_the_unit_is_valid_and_hardened(self):
        root = self.unpack()
        unit = root / "usr/lib/systemd/system/bayesd.service"
        unit.write_text(unit.read_text().replace("ExecStart=", f"ExecStart={root}/usr/bin/"))
        self.call("systemd-analyze", "verify", "--man=no", "--recursive-errors=no", unit)
        self.call("systemd-analyze", "security", "--offline=yes", "--threshold=20", unit)

    def test_cmake_install(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        self.check_main_job(self.folder / "prefix/bin")
        self.check_client(self.folder / "prefix")

    def test_a_clone(self):
        self.call("git", "clone", ROOT.as_uri(), "clone")
        self.call("clone/tools/build.sh")
        self.check_main_job(self.folder / "clone/build")

    def test_fetch_content(self):
        commit = self.call("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        self.check_cmake_consumer(f"-DREPOSITORY={ROOT.as_uri()}", f"-DCOMMIT={commit}")
