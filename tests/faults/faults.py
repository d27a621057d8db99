"""Mistakes that a HIP implementation could really make, as edits to the CPU device."""

import re
from pathlib import Path
from typing import NamedTuple


class Fault(NamedTuple):
    name: str
    file: str  # A folder of cpu/, and the name of a file that lies anywhere below it.
    text: str  # Occurs once there. Line breaks and indentation don't matter.
    replacement: str
    subject: str  # The folder of the suite that is tried first.

    def path_in(self, cpu: Path) -> Path:
        folder, name = self.file.split("/")
        paths = list((cpu / folder).rglob(name))
        if len(paths) != 1:
            raise ValueError(f"{self.name}: cpu/{folder} has {len(paths)} files named {name}")
        return paths[0]

    def planted_in(self, source: str) -> str:
        pattern = r"\s+".join(map(re.escape, self.text.split()))
        planted, count = re.subn(pattern, lambda _: self.replacement, source)
        if count != 1:
            raise ValueError(f"{self.name}: cpu/{self.file} has '{self.text}' {count} times")
        return planted

    @property
    def is_compiled_into_tests(self) -> bool:
        return not self.file.startswith(("runtime/", "exec/"))


FAULTS = [
    Fault(
        "null-stream-waits-for-all",
        "runtime/stream.cpp",
        "other->kind == Kind::kBlocking",
        "other->kind != Kind::kNull",
        "streams",
    ),
    Fault(
        "stream-ignores-null-stream",
        "runtime/stream.cpp",
        "points.push_back(null_streams[device]->end());",
        "",
        "streams",
    ),
    Fault(
        "one-per-thread-stream",
        "runtime/stream.cpp",
        "thread_local hipStream_t per_thread_streams",
        "hipStream_t per_thread_streams",
        "threads",
    ),
    Fault(
        "device-sync-skips-non-blocking",
        "runtime/stream.cpp",
        "ends.push_back(stream->end());",
        "if (stream->kind != Stream::Kind::kNonBlocking) ends.push_back(stream->end());",
        "streams",
    ),
    Fault(
        "null-sync-waits-for-itself-only",
        "runtime/stream_control.cpp",
        "points = stream->implicit_dependencies();",
        "points.clear();",
        "streams",
    ),
    Fault(
        "event-stamped-when-queued",
        "runtime/event.cpp",
        "if (stream.is_clear()) {",
        "if (!shared) {",
        "events",
    ),
    Fault(
        "elapsed-time-in-microseconds", "runtime/event.cpp", "std::milli", "std::micro", "events"
    ),
    Fault(
        "wait-event-does-nothing",
        "runtime/event.cpp",
        "if (is_complete() && point_.is_settled()) return;",
        "if (!shared) return;",
        "events",
    ),
    Fault(
        "memset-16-loses-high-byte",
        "runtime/fill.cpp",
        "static_cast<uint16_t>(value)",
        "static_cast<uint16_t>(value & 0xFF)",
        "memory",
    ),
    Fault(
        "memset-32-async-is-immediate",
        "runtime/fill.cpp",
        "fill_line(start, 4, value, count, later(stream))",
        "fill_line(start, 4, value, count, now())",
        "memory",
    ),
    Fault(
        "memset-3d-slices-too-close",
        "runtime/fill.cpp",
        "product(parameters.pitch, rows)",
        "product(parameters.pitch, size_.height)",
        "memory",
    ),
    Fault(
        "copy-ignores-z-position",
        "runtime/copy.cpp",
        "product(at.z, box.slice_pitch)",
        "0",
        "memory",
    ),
    Fault(
        "array-position-in-bytes",
        "runtime/copy.cpp",
        "product(at.x, texel_bytes(array))",
        "at.x",
        "memory",
    ),
    Fault(
        "copy-with-stream-uses-null",
        "runtime/copy_linear.cpp",
        "kind, now(stream)",
        "kind, now()",
        "memory",
    ),
    Fault(
        "symbol-copy-ignores-offset",
        "runtime/copy_linear.cpp",
        "return variable.address + offset;",
        "return variable.address;",
        "symbols",
    ),
    Fault(
        "peer-copy-uses-null-stream",
        "runtime/copy_linear.cpp",
        "get_device(from_device); issue(",
        "get_device(from_device); stream = nullptr; issue(",
        "peers",
    ),
    Fault(
        "last-byte-has-no-allocation",
        "runtime/allocation.cpp",
        "start + allocation->size > first",
        "start + allocation->size - 1 > first",
        "memory",
    ),
    Fault(
        "free-memory-never-returns",
        "runtime/allocation.cpp",
        "*used -= round_up(allocation.size, kPageBytes);",
        "(void)used;",
        "device",
    ),
    Fault(
        "module-grid-swaps-y-and-z",
        "runtime/launch.cpp",
        "grid(grid_x, grid_y, grid_z)",
        "grid(grid_x, grid_z, grid_y)",
        "modules",
    ),
    Fault(
        "block-limit-checks-x-only",
        "runtime/launch.cpp",
        "const size_t threads = product(block.x, product(block.y, block.z));",
        "const size_t threads = block.x;",
        "errors",
    ),
    Fault(
        "occupancy-ignores-static-shared",
        "runtime/launch.cpp",
        "sum(function.kernel.static_shared_bytes, dynamic_shared_bytes)",
        "dynamic_shared_bytes",
        "device",
    ),
    Fault(
        "devices-share-variables",
        "runtime/registration.cpp",
        "binary.modules[device];",
        "binary.modules[0];",
        "peers",
    ),
    Fault(
        "last-error-is-shared",
        "runtime/api.cpp",
        "thread_local hipError_t last_error",
        "hipError_t last_error",
        "errors",
    ),
    Fault(
        "graph-runs-in-creation-order",
        "runtime/graph_exec.cpp",
        "require(order.size() == steps.size());",
        "std::sort(order.begin(), order.end());",
        "graphs",
    ),
    Fault(
        "graph-launch-uses-null-stream",
        "runtime/graph_exec.cpp",
        "submit(*stream, launch);",
        "submit(*get_stream(nullptr), launch);",
        "graphs",
    ),
    Fault(
        "capture-join-drops-own-edges",
        "runtime/capture.cpp",
        "add_missing(stream.captured.nodes, recorded.nodes);",
        "stream.captured.nodes = recorded.nodes;",
        "graphs",
    ),
    Fault(
        "last-blocks-are-dropped",
        "exec/worker.cpp",
        "more_blocks = first < blocks;",
        "more_blocks = first + claim <= blocks;",
        "launch",
    ),
    Fault(
        "launch-returns-before-helpers",
        "exec/grid.cpp",
        "job.left.wait(lock, [&] { return job.workers == 0; });",
        "",
        "launch",
    ),
    Fault(
        "ballot-keeps-stale-lanes",
        "exec/exchange.cpp",
        "exchange.nonzero = nonzero;",
        "exchange.nonzero = (exchange.nonzero & ~active) | nonzero;",
        "warp",
    ),
    Fault(
        "lanes-never-reconverge",
        "exec/block_run.cpp",
        "lanes[i].site->order < lowest->order",
        "lanes[i].site->order > lowest->order",
        "warp",
    ),
    Fault(
        "grid-barrier-is-block-barrier",
        "exec/block_barriers.cpp",
        "if (grid_->barrier.is_open(*grid_ticket_)) {",
        "if (grid_ticket_) {",
        "cooperative",
    ),
    Fault(
        "printf-long-is-32-bits",
        "exec/device_printf.cpp",
        "length.empty() || length[0] == 'h'",
        'length != "ll"',
        "printf",
    ),
    Fault(
        "device-free-leaks",
        "exec/device_heap.cpp",
        "bytes_in_use -= malloc_usable_size(address);",
        "",
        "kernels",
    ),
    Fault(
        "shuffle-wraps-at-32",
        "devicelib/wave.cpp",
        "read_lane(value, byte_address / 4 % __hit_wave_size)",
        "read_lane(value, byte_address / 4 % 32)",
        "warp",
    ),
    Fault(
        "texel-centres-at-corners",
        "devicelib/texture.cpp",
        "position -= 0.5F;",
        "position -= 0;",
        "textures",
    ),
    Fault(
        "shared-arrays-unaligned",
        "compiler/shared_memory.cpp",
        "alignTo(size, alignment)",
        "size",
        "shared",
    ),
]
