"""examples/halo.c under mpirun, and its ranks' traces as one."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from support import ToolTest, read_json

STEPS = 8
# Ranks talk through shared memory, and whatever needs a network uses the loopback interface.
LOCAL_ONLY = {
    "HYDRA_LAUNCHER": "fork",
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,sm",
    "FI_TCP_IFACE": "lo",
    "FI_SOCKETS_IFACE": "lo",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


class HaloTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.environment.update(LOCAL_ONLY, ANYDSL_CACHE_DIR=os.path.abspath("cache"))

    def mpirun(self, ranks):
        return [os.environ["MPIEXEC"], "-n", str(ranks), os.environ["HALO"]]

    def trace(self, ranks):
        return self.run_tool("trace", "-o", "all.json", "--", *self.mpirun(ranks)).stdout

    def check(self, output, ranks, platform, devices, compiled_by):
        reports = re.findall(r"rank (\d+) of (\d+), device (\d+) .*: results correct", output)
        expected = [(rank, ranks, rank % devices) for rank in range(ranks)]
        self.assertEqual(sorted(tuple(map(int, report)) for report in reports), expected)

        events = read_json("all.json")
        names = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
        self.assertEqual(sorted(names.values()), [f"halo, rank {rank}" for rank in range(ranks)])
        for rank in range(ranks):
            own = [e for e in events if names[e["pid"]] == f"halo, rank {rank}"]
            kinds = Counter(e["cat"] for e in own if e["ph"] == "X")
            self.assertEqual(kinds["kernel"], 3 * STEPS)
            self.assertEqual(kinds["compile"], rank in compiled_by)
            tracks = {(e["tid"], e["args"]["name"]) for e in own if e["name"] == "thread_name"}
            track_of = {e["cat"]: dict(tracks).get(e["tid"]) for e in own if e["ph"] == "X"}
            self.assertEqual(track_of["kernel"], f"{platform} {rank % devices}, stream 1")
            self.assertIn(f"{platform} {rank % devices}, stream 2", dict(tracks).values())
        self.assertEqual(self.data("cache")["entries"], 1)

        starts = [e["id"] for e in events if e["ph"] == "s"]
        self.assertEqual(len(set(starts)), 2 * STEPS * ranks)


class Halo(HaloTest):
    def setUp(self):
        super().setUp()
        self.environment["CUDA_VISIBLE_DEVICES"] = ""

    def test_ranks_take_devices_in_turn_and_share_the_cache(self):
        self.need_opencl(devices=2)
        devices = len(self.data("info")["platforms"][2]["devices"])
        for ranks, compiled_by in ((2, [0]), (1, []), (3, [])):
            output = self.trace(ranks)
            self.check(output, ranks, "OpenCL", devices, compiled_by)
            self.assertIn(f"stream 2 [rank {ranks - 1}]", output)

    def test_files_of_ranks_on_the_host_merge_later(self):
        self.environment.update(OCL_ICD_VENDORS=os.path.abspath("tmp"), ANYDSL_TRACE="rank%r.json")
        output = subprocess.check_output(self.mpirun(3), env=self.environment, text=True)
        files = sorted(map(str, Path().glob("rank*")))
        self.assertEqual(files, ["rank0.json", "rank1.json", "rank2.json"])
        del self.environment["ANYDSL_TRACE"]
        self.run_tool("trace", "-o", "all.json", "--merge", *files)
        self.check(output, 3, "host", 1, compiled_by=[0])


class SimulatedCuda(HaloTest):
    def test_two_ranks(self):
        self.check(self.trace(2), 2, "CUDA", 1, compiled_by=[0])
