import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import unittest
import urllib.request

from scratch_daemon import PATIENCE_S, ROOT, running


class Demo(unittest.TestCase):
    @contextlib.contextmanager
    def demo(self, *arguments):
        """Gives the process and its dashboard's address, and afterwards checks that nothing is left."""
        with tempfile.TemporaryDirectory() as folder:
            with running([ROOT / "tools/demo.sh", *arguments], env={**os.environ, "TMPDIR": folder},
                         stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
                address = process.stdout.readline().split()[-1]
                yield process, address
                self.assertEqual(process.wait(PATIENCE_S), 0)
            self.assertEqual(os.listdir(folder), [])
        self.assertRaises(OSError, urllib.request.urlopen, address)

    def test_estimates_close_in_on_the_truth(self):
        with self.demo("--seconds", "6") as (process, _):
            last_table = process.stdout.read().split("\n\n")[-1]
        rows = re.findall(r"121 +(\S+) +(\S+) +(\S+) to (\S+)", last_table)
        self.assertEqual(len(rows), 5, last_table)
        for truth, estimate, lower, upper in (map(float, row) for row in rows):
            self.assertAlmostEqual(estimate, truth, delta=upper - lower, msg=last_table)
            self.assertLess(upper - lower, truth, last_table)
        self.assertIn("ALERT too-hot", last_table)

    def test_two_run_side_by_side_until_interrupted(self):
        with self.demo() as first, self.demo() as second:
            for process, address in (first, second):
                with urllib.request.urlopen(address) as page:
                    self.assertIn(b"<title>", page.read())
                with urllib.request.urlopen(address + "api/parameters") as reply:
                    self.assertEqual(len(json.load(reply)["parameters"]), 5)
                process.send_signal(signal.SIGINT)
