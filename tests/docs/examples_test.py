import subprocess
import sys
import unittest

from scratch_daemon import PATIENCE_S, ROOT, Daemon, running

EXAMPLES = ROOT / "tools/examples"


class Examples(unittest.TestCase):
    def test_the_subscriber_sees_what_the_pusher_sent(self):
        with Daemon() as daemon, running([sys.executable, EXAMPLES / "watch.py"], env=daemon.environment,
                                         stdout=subprocess.PIPE, text=True) as watcher:
            subprocess.run([sys.executable, EXAMPLES / "push.py"], env=daemon.environment, check=True,
                           timeout=PATIENCE_S)
            mean, rest = watcher.communicate(timeout=PATIENCE_S)[0].splitlines()[-1].split(" ", 1)
        self.assertAlmostEqual(float(mean), 71.2, delta=7 * 0.5 / 200**0.5)
        self.assertEqual(rest, "± 0.04 after 200 readings")
