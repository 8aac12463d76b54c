"""What a study adds to its learners' own work."""

import gc
import re
import subprocess
import sys

from simstudent import run_study
from simstudent.study.plots import _draw


def test_a_study_loads_no_plotting_or_html_library(study, saved):
    code = f"import simstudent, sys; simstudent.run_study({saved(study)!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"matplotlib", "bs4"} & set(loaded)


def test_garbage_is_collected_seldom_during_a_study_and_as_usual_after(study):
    usual, during = gc.get_threshold(), []
    run_study(study, progress=lambda *_: during.append(gc.get_threshold()[0]))
    assert min(during) > usual[0]
    assert gc.get_threshold() == usual


def test_a_curve_meets_the_ticks_of_its_values():
    drawing = _draw([([10, 20], [0.4, 1.0], [0.05, 0.05])], "accuracy", None, 266)
    xs = {text: x for x, text in re.findall(r'<text x="([\d.]+)" y="168">(\d+)<', drawing)}
    ys = {text: y for y, text in re.findall(r'y="([\d.]+)" dy[^>]*>([\d.]+)<', drawing)}
    assert f'<polyline points="{xs["10"]},{ys["0.4"]} {xs["20"]},{ys["1.0"]} "' in drawing
