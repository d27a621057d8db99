"""Decides which waiting job starts next, and on which devices."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from hit.generate.jobs import Demand

Item = TypeVar("Item")


class Lease(NamedTuple):
    """What one running job holds."""

    cores: int = 0
    devices: tuple[int, ...] = ()
    slots_each: int = 0
    is_quiet: bool = False


class Slots(Generic[Item]):
    """A pool of cores and devices, and the jobs that wait for them, lowest rank first.

    Without `devices` each process has a device of its own, and so a test needs only a core.
    """

    def __init__(self, cores: int, devices: Sequence[int], jobs_per_device: int) -> None:
        self._cores = self._free_cores = cores
        self._per_device = jobs_per_device
        self._free = dict.fromkeys(devices, jobs_per_device)
        self._quiet_jobs = self._arrivals = 0
        # Jobs of one demand fit or don't alike, so only the first of each kind is ever tried.
        self._queues: dict[Demand, list[tuple[tuple[float, ...], int, Item]]] = defaultdict(list)

    def add(self, item: Item, demand: Demand, rank: tuple[float, ...]) -> None:
        self._arrivals += 1
        heapq.heappush(self._queues[demand], (rank, self._arrivals, item))

    def starts(self, *, is_building: bool) -> Iterator[tuple[Item, Lease]]:
        """A job that doesn't fit yet lets others pass, unless its rank starts below zero."""
        while True:
            for (rank, *_), demand in sorted((q[0], d) for d, q in self._queues.items() if q):
                if demand.needs_quiet and is_building:
                    continue
                if lease := self._lease_for(demand):
                    self._count(lease, 1)
                    yield heapq.heappop(self._queues[demand])[2], lease
                    break
                if rank[0] < 0:
                    return
            else:
                return

    def release(self, lease: Lease) -> None:
        self._count(lease, -1)

    def _lease_for(self, demand: Demand) -> Lease | None:
        if demand.needs_quiet and self._free_cores < self._cores:
            return None
        if not (demand.devices and self._free):
            cores = self._cores if demand.is_whole else 1
            return Lease(cores) if cores <= self._free_cores and not self._quiet_jobs else None
        slots = self._per_device if demand.is_whole else 1
        emptiest = sorted(self._free, key=lambda device: -self._free[device])[: demand.devices]
        if self._free[emptiest[-1]] < slots:
            return None
        return Lease(0, tuple(sorted(emptiest)), slots, demand.needs_quiet)

    def _count(self, lease: Lease, sign: int) -> None:
        self._free_cores -= sign * lease.cores
        self._quiet_jobs += sign * lease.is_quiet
        for device in lease.devices:
            self._free[device] -= sign * lease.slots_each
