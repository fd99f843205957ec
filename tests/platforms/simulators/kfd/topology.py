"""Writes what ROCr reads from sysfs: a CPU, and two GPUs that reach each other over PCIe.

Usage: topology.py FOLDER
"""

import sys
from pathlib import Path

GIB = 1 << 30
PCIE_LINK = 2
SYSTEM_HEAP, PUBLIC_HEAP = 0, 1
SVM_CAPABILITY = 1 << 27
DEBUGGER_FIRMWARE = 1 << 29
DOORBELLS_OF_64_BITS = 2 << 12

# A node's number is also its GPU id. These are the simulated ROCr's gfx906 and gfx1030.
GPUS = {
    1: {"gfx_target_version": 90006, "device_id": 0x66AF, "wave_front_size": 64, "simd_per_cu": 4},
    2: {"gfx_target_version": 100300, "device_id": 0x73BF, "wave_front_size": 32, "simd_per_cu": 2},
}
EVERY_GPU = {
    "vendor_id": 0x1002,
    "capability": SVM_CAPABILITY | DEBUGGER_FIRMWARE | DOORBELLS_OF_64_BITS,
    "mem_banks_count": 1,
    "io_links_count": 1,
    "p2p_links_count": 1,
    "simd_count": 8,
    "array_count": 1,
    "simd_arrays_per_engine": 1,
    "cu_per_simd_array": 2,
    "max_waves_per_simd": 10,
    "max_slots_scratch_cu": 32,
    "lds_size_in_kb": 64,
    "num_xcc": 1,
    "num_cp_queues": 8,
    "num_sdma_engines": 2,
    "num_sdma_queues_per_engine": 8,
    "fw_version": 470,
    "sdma_fw_version": 145,
    "max_engine_clk_fcompute": 1800,
}


def write(name: str, contents: int | dict[str, int]) -> None:
    path = Path(sys.argv[1], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(contents, int):
        path.write_text(f"{contents}\n")
    else:
        path.write_text("".join(f"{key} {value}\n" for key, value in contents.items()))


def write_node(node: int, properties: dict[str, int], heap: int, size: int) -> None:
    write(f"nodes/{node}/gpu_id", node)
    write(f"nodes/{node}/properties", properties)
    write(f"nodes/{node}/mem_banks/0/properties", {"heap_type": heap, "size_in_bytes": size})


def write_link(name: str, start: int, end: int, weight: int) -> None:
    link = {"type": PCIE_LINK, "node_from": start, "node_to": end, "weight": weight, "flags": 1}
    write(f"nodes/{start}/{name}/properties", link)


def main() -> None:
    cpu = {"cpu_cores_count": 1, "mem_banks_count": 1, "io_links_count": len(GPUS)}
    write_node(0, cpu, SYSTEM_HEAP, 4 * GIB)
    for node, model in GPUS.items():
        place = {"drm_render_minor": 127 + node, "location_id": node << 8, "unique_id": node}
        write_node(node, EVERY_GPU | model | place, PUBLIC_HEAP, 2 * GIB)
        write_link(f"io_links/{node - 1}", 0, node, 20)
        write_link("io_links/0", node, 0, 20)
        write_link("p2p_links/0", node, 3 - node, 40)
    write("system_properties", {"platform_oem": 1, "platform_id": 1, "platform_rev": 1})
    write("generation_id", 1)


if __name__ == "__main__":
    main()
