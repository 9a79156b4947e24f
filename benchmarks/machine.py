"""What differs between timing on the host and on a GPU: memory, clocks and the read roof."""

import ctypes
import functools
import math
import mmap
import re
import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_float, c_int64, c_size_t, c_void_p
from pathlib import Path

import torch

from .contestant import Contestant, Timing
from .library import Context, Library
from .problem import LINE_BYTES, fill, storage_type


class Machine(ABC):
    name: str
    description: str
    context: Context
    rounds: int
    """How many turns each contestant takes."""
    turn_seconds: float

    def __init__(self, library: Library) -> None:
        self.library = library

    @abstractmethod
    def allocate(self, elements: int, dtype: str) -> torch.Tensor: ...

    @abstractmethod
    def time(self, contestant: Contestant, seconds: float) -> Timing:
        """The median time of a call, from about `seconds` of calls. The contestant has run before."""

    @abstractmethod
    def read_speed(self, buffer: torch.Tensor) -> float:
        """Bytes a second of the fastest loop that only reads `buffer`."""

    @abstractmethod
    def roof(self, buffer: torch.Tensor) -> float:
        """The bytes a second that a reduction of `buffer` is held against."""

    @abstractmethod
    def settle(self) -> None:
        """Waits until the last contestant has left the machine."""

    def read_speed_at(self, size: int) -> float:
        buffer = self.allocate(size // 4, "float32")
        fill(buffer, "float32", "random", 0)
        return self.read_speed(buffer)


def time_batches(run: Callable[[int], object], seconds: float) -> float:
    """The median wall time of a call, where `run(n)` makes n calls and waits for them. A quarter is warm-up."""

    def batch(calls: int) -> float:
        start = time.perf_counter()
        run(calls)
        return (time.perf_counter() - start) / calls

    warm_until = time.perf_counter() + seconds / 4
    estimate = batch(1)
    if estimate > 4 * seconds:
        return estimate
    while time.perf_counter() < warm_until:
        estimate = min(estimate, batch(1))
    calls = math.ceil(seconds / 16 / estimate)
    return statistics.median(batch(calls) for _ in range(max(2, round(seconds * 3 / 4 / (calls * estimate)))))


def _call_repeatedly(call: Callable[[], object], calls: int) -> object:
    for _ in range(calls - 1):
        call()
    return call()


class Host(Machine):
    name = "host"
    rounds = 3
    turn_seconds = 0.04

    def __init__(self, library: Library, threads: int) -> None:
        super().__init__(library)
        self.context = Context(-1, threads, None, 0)
        self._threads = torch.get_num_threads()
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        self.description = f"{model[1] if model else 'CPU'}, {self._threads} threads, {library.instruction_set()}"
        # Tadpole writes to an output that exists. Peers allocate theirs, and would pay for fresh pages in each call
        # if malloc gave freed blocks back to the system.
        libc, m_trim_threshold, m_mmap_max = ctypes.CDLL(None), -1, -4
        libc.mallopt(m_trim_threshold, -1)
        libc.mallopt(m_mmap_max, 0)

    def allocate(self, elements: int, dtype: str) -> torch.Tensor:
        """On huge pages where the system allows, as NumPy's large arrays are."""
        pages = mmap.mmap(-1, elements * storage_type(dtype).itemsize, mmap.MAP_PRIVATE)
        pages.madvise(mmap.MADV_HUGEPAGE)
        return torch.frombuffer(pages, dtype=storage_type(dtype))

    def time(self, contestant: Contestant, seconds: float) -> Timing:
        return Timing(time_batches(functools.partial(_call_repeatedly, contestant.call), seconds))

    def read_speed(self, buffer: torch.Tensor) -> float:
        lines = buffer.nbytes // LINE_BYTES
        read = functools.partial(self.library.helpers.bench_read, c_void_p(buffer.data_ptr()), c_int64(lines))
        teams = {self._threads, 1} if buffer.nbytes < 4 << 20 else {self._threads}
        loops = [functools.partial(read, threads, c_bool(streams)) for threads in teams for streams in (False, True)]
        self.settle()
        seconds = self.turn_seconds / 4
        fastest = min(time_batches(functools.partial(_call_repeatedly, loop), seconds) for loop in loops)
        return lines * LINE_BYTES / fastest

    def roof(self, buffer: torch.Tensor) -> float:
        """Measured on the same bytes and at the same time, since caches and neighbours both move it."""
        return self.read_speed(buffer)

    def settle(self) -> None:
        """Outlasts the spinning of idle OpenMP and BLAS workers, which `__main__` keeps short."""
        time.sleep(0.025)


class Gpu(Machine):
    name = "gpu"
    rounds = 1
    turn_seconds = 0.012

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.helpers = ctypes.CDLL(str(library.build / "libtadpole_bench_gpu.so"))
        self.helpers.bench_error_text.restype = c_char_p
        # Everything runs on one stream, and the default one cannot be captured.
        self._stream = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        torch.cuda.set_stream(self._stream)
        self.stream = c_void_p(self._stream.cuda_stream)
        self.context = Context(torch.cuda.current_device(), 0, self.stream, 0)
        properties = torch.cuda.get_device_properties(self.context.device)
        self.description = properties.name
        self._multiprocessors = properties.multi_processor_count

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(f"CUDA: {self.helpers.bench_error_text(status).decode()}")

    def allocate(self, elements: int, dtype: str) -> torch.Tensor:
        return torch.empty(elements, dtype=storage_type(dtype), device="cuda")

    def time(self, contestant: Contestant, seconds: float) -> Timing:
        def run(calls: int) -> None:
            last = _call_repeatedly(contestant.call, calls)
            if contestant.wait:
                contestant.wait(last)
            else:
                self.settle()

        self.settle()
        start = time.perf_counter()
        run(1)
        estimate = time.perf_counter() - start
        if estimate > 0.02:
            start = time.perf_counter()
            run(1)
            estimate = time.perf_counter() - start
            if estimate > 0.02:
                return Timing(estimate)
        if contestant.wait:
            # Long batches, so that the one wait is a small part of each.
            return Timing(time_batches(run, 16 * max(seconds, 8 * estimate) if estimate < 0.002 else seconds))
        calls = min(max(round(seconds / 6 / estimate), 1), 100)
        return self._replay(contestant, calls, min(max(round(seconds / (calls * estimate)), 3), 15))

    def _replay(self, contestant: Contestant, calls: int, replays: int) -> Timing:
        # A peer's temporaries go back to its pool during the capture. Nothing takes them before the replays end.
        milliseconds, nodes = (c_float * replays)(), c_size_t()
        self.check(self.helpers.bench_begin_capture(self.stream))
        try:
            for _ in range(calls):
                status = contestant.call()
                if isinstance(status, int) and status:
                    raise RuntimeError(f"status {status} under capture; Tadpole's last: {self.library.last_error()}")
        finally:
            ended = self.helpers.bench_replay_capture(self.stream, replays, milliseconds, byref(nodes))
        self.check(ended)
        if nodes.value < calls:
            raise RuntimeError("the calls did not run on the captured stream")
        return Timing(statistics.median(milliseconds) / 1e3 / calls, nodes.value / calls)

    def read_speed(self, buffer: torch.Tensor) -> float:
        def speed(blocks: int) -> float:
            read = functools.partial(
                self.helpers.bench_read, c_void_p(buffer.data_ptr()), c_int64(buffer.nbytes), blocks, self.stream
            )
            self.check(read())
            return buffer.nbytes / self.time(Contestant(read, lambda: buffer), self.turn_seconds).seconds

        one_tile_each = buffer.nbytes >> 14
        return max(speed(min(self._multiprocessors * blocks, one_tile_each)) for blocks in (4, 8, 16, 32, 1024))

    @functools.cached_property
    def _memory_roof(self) -> float:
        return self.read_speed_at(1 << 30)

    def roof(self, buffer: torch.Tensor) -> float:
        """That of 1 GiB, whatever the buffer."""
        return self._memory_roof

    def settle(self) -> None:
        self._stream.synchronize()
