"""Runs chart.py as a user would."""

import json
import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "chart.py"
SVG = "{http://www.w3.org/2000/svg}"
RUN = {
    "subject": "weft",
    "machine": {"processor": "a processor", "space": "Serial", "host_threads": 1},
    "settings": {"scalar": "double", "indices": "32_32", "size": 1.0},
    "cases": [
        {"name": "<b>&\x07", "group": "files", "ratios": {"mkl": {"first": 0.5, "reuse": 3.0}}},
        {"name": "second", "group": "files", "ratios": {"mkl": {"first": 8.0}}},
    ],
    "groups": {
        "files": {
            "ratios": {
                "mkl": {
                    "first": {"cases": 2, "geometric_mean": 2.0},
                    "reuse": {"cases": 1, "geometric_mean": 3.0},
                }
            }
        }
    },
}


def chart(run: object, *options: str) -> tuple[str, str | None]:
    """The script's complaint, and its SVG if it wrote one."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "run.json"), Path(folder, "chart.svg")
        source.write_text(json.dumps(run), encoding="utf-8")
        command = [sys.executable, str(SCRIPT), str(source), "-o", str(target), *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        return done.stderr, target.read_text(encoding="utf-8") if target.exists() else None


class ChartTest(unittest.TestCase):
    def test_ratios_lie_on_a_log_axis_and_names_stay_text(self) -> None:
        complaint, svg = chart(RUN)
        self.assertEqual(complaint, "")
        places = {
            title.text: float(dot.attrib["cx"])
            for dot in ET.fromstring(svg or "").iter(f"{SVG}circle")
            for title in dot
        }
        low, high = places.pop("<b>&?, mkl: 0.50"), places.pop("second, mkl: 8.00")
        self.assertLess(low, high)
        self.assertAlmostEqual(places.pop("files: mean, mkl: 2.00"), (low + high) / 2, delta=0.1)
        self.assertEqual(list(places), ["<b>&?, mkl: 3.00"], "a partial mean is left out")

    def test_an_unknown_rival_is_refused_with_the_known_ones(self) -> None:
        complaint, svg = chart(RUN, "--rivals", "field")
        self.assertIn("mkl", complaint)
        self.assertIsNone(svg)

    def test_other_json_is_refused(self) -> None:
        complaint, svg = chart([1, 2])
        self.assertIn("not a file from weft_bench", complaint)
        self.assertIsNone(svg)
