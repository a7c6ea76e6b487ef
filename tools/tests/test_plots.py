import subprocess
from pathlib import Path

from tests.support import TOOLS, LabTest, timing_line

HISTOGRAM = "quantity,low,high,count,density\narea,0,1,6,0.6\narea,1,2,3,0.3\narea,2,4,1,0.05\narea,4,8,0,0\n"


class TimingPlotsTest(LabTest):
    def test_speedup_is_of_medians_against_the_baseline(self) -> None:
        self.write_timings(
            timing_line(variant="seq", time=8000),
            timing_line(time=4000),
            *(timing_line(threads=2, time=time) for time in (1900, 2000, 9000)),
        )
        self.assertIn("starpu 2 3 2 2", self.drawn("speedup", "t.csv"))
        self.assertIn("starpu 2 3 2 4", self.printed("speedup", "t.csv", "--baseline", "variant=seq"))
        self.assert_refused("baseline", "speedup", "t.csv", "--baseline", "variant=omp")

    def test_labels_in_another_encoding_stay_apart(self) -> None:
        self.write_timings(timing_line(label="caf?1"), timing_line(label="caf?2", time=2000))
        Path("t.csv").write_bytes(Path("t.csv").read_bytes().replace(b"?1", b"\xe9").replace(b"?2", b"\xe8"))
        lines = self.drawn("speedup", "t.csv")
        self.assertEqual(lines[-2:], [r"caf\xe8 1 1 2 0.5", r"caf\xe9 1 1 1 1"])

    def test_a_file_that_easypap_began_is_read(self) -> None:
        Path("t.csv").write_text(
            "machine;size;tilew;tileh;threads;kernel;variant;tiling;iterations;schedule;places;label;arg;"
            "time;total_cycles;total_stalls\n"
            "m;256;8;8;1;asandPile;omp;opt;256;static;cores;square;none;4000;-1;-1\n"
            "m;256;8;8;2;asandPile;omp;opt;256;static;cores;square;none;2000;-1;-1\n"
        )
        self.assertIn("omp 2 1 2 2", self.printed("speedup", "t.csv"))

    def test_no_input_is_drawn_over_and_no_output_is_lost(self) -> None:
        self.write_timings(timing_line())
        Path("t.png").symlink_to("t.csv")
        self.assert_refused("same file", "speedup", "t.csv", "-o", "t.png")
        for redirection in (">/dev/full", ">&-"):
            command = f"'{TOOLS}/scree-lab' speedup t.csv {redirection}"
            finished = subprocess.run(command, shell=True, capture_output=True, check=False)
            self.assertEqual((finished.returncode, finished.stderr.count(b"\n")), (1, 1), finished)

    def test_ranks_count_as_workers_and_each_size_has_its_baseline(self) -> None:
        self.write_timings(
            *(
                timing_line(size=size, config=f"ranks={ranks}", time=size * 1000 // ranks)
                for size in (8, 64)
                for ranks in (1, 4)
            )
        )
        lines = self.printed("speedup", "t.csv")
        self.assertEqual(lines[-3:], ["size 8 4 1 2 4", "size 64 1 1 64 1", "size 64 4 1 16 4"])

    def test_the_default_is_held_against_every_tile_and_depth(self) -> None:
        self.write_timings(
            timing_line(tilew=48, config="depth=5,auto=tile+depth", time=3000),
            timing_line(tilew=16, config="depth=6,auto=depth", time=2500),
            timing_line(tileh=64, config="depth=7,auto=depth", time=4000),
            timing_line(config="depth=8,auto=none", time=2000),
        )
        lines = self.drawn("heatmap", "t.csv")
        self.assertIn("depth default: best 16x32, 2.5 ms; default 48x32, 3 ms (+20.0%)", lines)
        self.assertIn("64 - 4", lines)
        self.assertIn("at depth 8, best 32x32, 2 ms; default 48x32, 3 ms (+50.0%)", lines[-1])

    def test_schedulers_are_ranked(self) -> None:
        self.write_timings(timing_line(schedule="dmda", time=1500), timing_line())
        lines = self.drawn("schedulers", "t.csv")
        self.assertEqual(lines[1:], ["starpu lws 1 1 1 1 +0.0%", "starpu dmda 1 1.5 1.5 1.5 +50.0%"])

    def test_cycles_follow_the_size_and_any_label_can_be_drawn(self) -> None:
        self.write_timings(
            timing_line(size=1024, label="'=$\\x$", config="cycles_per_point=2.5,result=a"),
            timing_line(size=128, label="'=$\\x$", config="cycles_per_point=0.5,result=b"),
            timing_line(size="64x32", label="_b", config="cycles_per_point=1"),
        )
        lines = self.printed("cycles", "t.csv", "-o", "plot.svg")
        self.assertEqual(lines[2:], ["=$\\x$ 128 1 0.5", "=$\\x$ 1024 1 2.5"])
        self.assertIn("<svg", Path("plot.svg").read_text())

    def test_runs_with_other_results_are_not_repeats(self) -> None:
        self.write_timings(timing_line(config="result=a"), timing_line(config="result=b"))
        finished = self.lab("schedulers", "t.csv")
        self.assertIn("differ in their results", finished.err)
        self.assertIn("result b", finished.out)

    def test_bad_input_is_refused(self) -> None:
        self.assert_refused("No such file", "speedup", "t.csv")
        self.write_timings()
        self.assert_refused("no rows", "speedup", "t.csv")
        for time in ("soon", "nan", "-1", "1.000", "1,000", "1e999"):
            self.write_timings(timing_line(time=time))
            self.assert_refused("line 2: time", "speedup", "t.csv")
        self.write_timings(timing_line() + ";more")
        self.assert_refused("15 cells, not 16", "speedup", "t.csv")
        self.write_timings(timing_line(), timing_line(machine="Total", kernel=""))
        self.assert_refused("line 3: kernel", "speedup", "t.csv")
        self.write_timings(timing_line(size="inf"))
        self.assert_refused("line 2: size", "speedup", "t.csv")
        self.write_timings(timing_line())
        self.assert_refused("no key 'colour'", "speedup", "t.csv", "--where", "colour=red")
        self.assert_refused("No run has size=3", "speedup", "t.csv", "--where", "size=3")
        self.assert_refused("cycles_per_point", "cycles", "t.csv")
        self.assert_refused("lacks density, survival, p.", "decay", "t.csv")
        self.assert_refused(".png or .svg", "speedup", "t.csv", "-o", "a.gif")
        self.assert_refused("Can't write", "speedup", "t.csv", "-o", "missing/a.png")


class ResultPlotsTest(LabTest):
    def test_the_spectrum_is_in_decibels(self) -> None:
        Path("s.csv").write_text("frequency_hz,amplitude,m,n,theory_hz\n300,0.5,1,2,301\n400,0.05,,,\n")
        self.assertEqual(self.drawn("spectrum", "s.csv")[1:], ["(1,2) 300.000 301.000 0", "- 400.000 - -20"])

    def test_decay_has_its_slope_unless_it_died(self) -> None:
        rows = "0,1,1,0.7\n10,0.1,1,0.7\n100,0.01,1,0.7\n0,1,1,0.1\n10,0,0,0.1\n"
        Path("d.csv").write_text("time,density,survival,p\n" + rows)
        self.assertEqual(self.drawn("decay", "d.csv")[1:], ["0.1 10 0 0 - -", "0.7 100 0.01 1 -1 0"])

    def test_avalanches_are_counted(self) -> None:
        Path("a.csv").write_text(HISTOGRAM)
        self.assertEqual(self.drawn("avalanches", "a.csv")[1:], ["area 10 6 4"])
        Path("a.csv").write_text(HISTOGRAM.replace("area,2,4", "area,2,2"))
        self.assert_refused("line 4: high", "avalanches", "a.csv")

    def test_a_file_from_a_spreadsheet_reads_the_same(self) -> None:
        saved = HISTOGRAM.replace(",", ";").replace(".", ",").replace("quantity", " Quantity")
        Path("a.csv").write_text(f"\ufeffMy run;;\n\n{saved};;;;\n", newline="\r\n")
        self.assertEqual(self.printed("avalanches", "a.csv")[1:], ["area 10 6 4"])
