"""What a notebook shows: a result's tables, and a long run's progress."""

import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

import paddle_like as pl
from paddle_like import _progress

BELL = 'include "qelib1.inc"; qreg q[2]; h q[0]; cx q[0], q[1];'


def tables(result):
    page = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>")
    return {table[0].text: table[2:] for table in page.iter("table")}


def texts(row):
    return ["".join(cell.itertext()) for cell in row]


def test_a_result_has_a_table_with_bars_for_each_thing_asked():
    found = tables(pl.Result(2, counts={"00": 1, "11": 4}, expectations=[0.5], errors=[0.01]))
    assert [*map(texts, found["Counts"])] == [["11", "4", "80.0%", ""], ["00", "1", "20.0%", ""]]
    assert [row[3][0].get("style").split("width:")[1] for row in found["Counts"]] == [
        "200px",
        "50px",
    ]
    assert texts(found["Expectation values"][0]) == ["0", "0.5", "0.01"]
    assert [*tables(pl.simulate(BELL, top=2, state=True))] == ["Most probable states"]
    assert pl.Result(plan="a < b")._repr_html_() == "<pre>a &lt; b</pre>"


def test_a_long_histogram_sums_up_its_smallest_rows():
    rows = tables(pl.Result(counts={f"{at:06b}": at + 1 for at in range(40)}))["Counts"]
    assert len(rows) == 33 and texts(rows[-1])[:2] == ["8 more", "36"]


def test_nested_tasks_report_one_share_that_never_falls():
    shares = []
    with _progress.Watch(2, shares.append) as outer:
        outer.advance()
        with _progress.Watch(2) as inner:
            _progress.report(0.5)
            _progress.report(0.1)
            inner.advance(2)
    _progress.report(0.3)
    assert shares == [0.5, 0.625, 0.625, 1]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(_progress, "PATIENCE", 0)


def test_outside_a_notebook_only_a_bar_that_is_asked_for_is_printed(impatient, capsys):
    pl.simulate(BELL)
    assert capsys.readouterr() == ("", "")
    pl.simulate(BELL, progress=True)
    assert "#] 100%" in capsys.readouterr().err


def test_a_notebook_gets_a_bar_that_is_cleared_in_the_end(impatient, monkeypatch):
    shown = []

    def display(content, **options):
        shown.append(content["text/html"])
        return SimpleNamespace(update=display)

    shell = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None))
    monkeypatch.setitem(sys.modules, "IPython", shell)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    pl.simulate(BELL, progress=False)
    pl.simulate(BELL)
    assert len(shown) == 2 and shown[0].startswith("<progress") and shown[1] == ""


def test_a_running_circuit_reports_its_share_and_a_listener_can_stop_it():
    def stop(share):
        raise KeyboardInterrupt(share)

    layer = "rx(0.3) q;" + "".join(f"cz q[{at}], q[{at + 1}];" for at in range(22))
    with pytest.raises(KeyboardInterrupt) as stopped:
        pl.simulate(f'include "qelib1.inc"; qreg q[23]; {layer * 300}', progress=stop, device="cpu")
    assert 0 <= stopped.value.args[0] < 1
