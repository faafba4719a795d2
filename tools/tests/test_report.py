"""The report of the benchmark, and the pages that it generates."""

import json
import re
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "bench"))
import backends  # noqa: E402
import chart  # noqa: E402
import pages  # noqa: E402
import report_speed  # noqa: E402
import rows  # noqa: E402
import runs  # noqa: E402

CONTEXT = {
    "gpu": "NVIDIA H100 80GB HBM3",
    "threads": "16",
    "vector_instructions": "AVX2",
    "blas": "OpenBLAS 0.3.21 NO_LAPACKE DYNAMIC_ARCH Zen MAX_THREADS=64",
}


def entry(name, time, **more):
    name += "/iterations:1/manual_time"
    return {"name": name, "run_type": "iteration", "real_time": time, "time_unit": "ms"} | more


def output(path, *entries, **context):
    path.write_text(json.dumps({"context": CONTEXT | context, "benchmarks": entries}))
    return path


def test_the_pages_are_what_the_stored_runs_give():
    for path, text in pages.generate(runs.load()).items():
        assert path.read_text() == text, "run tools/bench/report_speed.py"


def test_each_row_of_the_h100_and_its_host_is_listed_once():
    stored = runs.load()
    blocks = [pages.BLOCK.finditer(text) for text in pages.generate(stored).values()]
    tables = "".join(block[0] for page in blocks for block in page if block[2] == "rows")
    listed = re.findall(r"^\| `(.*?)`", tables, re.M)
    assert sorted(listed) == sorted(
        name for part in (*runs.GPU_PARTS, "cpu16") for name in stored[part].rows
    )


def test_the_chart_shows_the_stored_run():
    shown = chart.speedups(
        [row for part in chart.PARTS for row in rows.rows_of(part, runs.load()[part])]
    )
    texts = re.findall(r">([^<>]+)</text>", chart.CHART.read_text())
    assert [text for text in texts if text in shown] == list(shown)
    remaining = iter(texts)
    assert all(chart.label(speedup) in remaining for speedup in shown.values())


def test_the_chart_of_the_back_ends_shows_each_case_at_its_largest():
    timings = backends.load()
    shown = chart.largest(timings)
    assert {each.work for each in shown} == {each.work for each in timings}
    texts = iter(re.findall(r">([^<>]+)</text>", chart.BACKENDS_CHART.read_text()))
    assert all(chart.label(each.speedup) in texts for each in shown)


def test_targets_and_recorded_peers_name_stored_rows():
    stored = runs.load()
    assert [key for key in [*rows.TARGETS, *rows.PEERS] if key[1] not in stored[key[0]].rows] == []


def test_an_output_is_split_by_device_and_put_in_milliseconds(tmp_path):
    path = output(
        tmp_path / "run.json",
        *(entry("gate/h/30", time, floor_ms=2, roofline_ms=1) for time in (9, 3, 4)),
        entry("gate/h/30", 5.3, run_type="aggregate"),
        entry("qr/1x2x2", 0, error_occurred=True, error_message="skipped: no GPU"),
        entry("cpu/tiny/gemm/2", 300, time_unit="ns", peer_ns=20),
    )
    assert runs.read_parts([path]) == {
        "gpu": runs.Run(CONTEXT["gpu"], {"gate/h/30": {"ms": 4, "floor_ms": 2}}),
        "cpu16": runs.Run(
            "16 threads with AVX2, and OpenBLAS 0.3.21 Zen",
            {"cpu/tiny/gemm/2": {"ms": 3e-4, "peer_ms": 2e-5}},
        ),
    }


def test_a_table_has_the_fastest_peer_and_marks_a_missed_target(monkeypatch):
    monkeypatch.setitem(rows.PEERS, ("gpu", "b"), {"peer": "XLA", "peer_ms": "6"})
    target = {"floor_ms": "0.5", "target_ms": "", "factor": "1.5", "of": "a"}
    monkeypatch.setitem(rows.TARGETS, ("gpu", "b"), target)
    figures = {
        "a": {"ms": 2, "peer_ms": 1},
        "b": {"ms": 4, "floor_ms": 1, "apart_ms": 8, "apart_peer": "PyTorch"},
    }
    assert pages.Blocks({"gpu": runs.Run("", figures)}).rows("gpu", ".").splitlines()[2:] == [
        "| `a` | 2 | 1 | 0.5 |  |  |",
        "| `b` | 4 | 6† XLA | 1.5 | 0.5 | 3, **missed** |",
    ]


def test_a_summary_has_the_geometric_mean_and_names_what_lags():
    figures = {"cpu/spmm/a": {"ms": 2, "peer_ms": 1}, "cpu/spmm/b": {"ms": 1, "peer_ms": 2}}
    text = pages.Blocks({"cpu2": runs.Run("", figures)}).summary("cpu2")
    assert "| 2 | Eigen | 0.5 | 1 | 2 | mean 1.5: **missed** |" in text
    assert text.endswith("than their peer: `cpu/spmm/a`.")


@pytest.mark.parametrize(
    "row, context, reason",
    [
        (entry("gate/h/30", 1), {}, "the run lacks "),
        (entry("gate/h/30", 1), {"gpu": "NVIDIA H200"}, "not NVIDIA H200's"),
        (entry("cpu/qr/1x2x2", 1), {"threads": "5"}, "no run on 5 threads"),
        (entry("qr/1", 0, error_occurred=True, error_message="wrong"), {}, "qr/1 failed: wrong"),
    ],
)
def test_refusals(tmp_path, row, context, reason):
    with pytest.raises(runs.Refusal, match=reason):
        report_speed.publish([output(tmp_path / "run.json", row, **context)])


def test_a_comparison_lists_the_rows_that_got_slower_or_went(tmp_path, capsys):
    before = output(tmp_path / "before.json", *(entry(name, 100) for name in "abcde"))
    after = output(tmp_path / "after.json", *map(entry, "abcd", (110, 104, 50, 200)))
    assert not report_speed.compare(before, after, 5)
    *listed, total = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in listed] == ["d", "a", "e"]
    assert total == "2 of 4 rows got more than 5% slower"
    assert report_speed.compare(before, before, 5)
