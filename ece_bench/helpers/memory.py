"""Process-wide memory settings. Only our own processes apply them, never a user's program."""

import ctypes
import os
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h
# For a new process: glibc then asks Linux for 2 MB pages, which makes a large heap faster to use.
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the system, which costs a page fault for every 4 KB
    of the next one: a third of the grid head's time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 * 2**20)  # the most it accepts
        mallopt(_TRIM_THRESHOLD, 2**31 - 1)


def keep_few_kernels() -> None:
    """oneDNN keeps a kernel for each of the last 1,024 shapes. Training reuses them; prediction
    would only grow with its input. This takes effect if no kernel has been made yet."""
    for variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(variable, "64")
