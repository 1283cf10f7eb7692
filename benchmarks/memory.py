"""The peak memory of a command and all its children, on Linux. It also wraps a scored run, as its
`--cmd`.

    python benchmarks/memory.py LOG trodden run ...

Appends a line to LOG: the peaks, in MB, of the summed proportional set sizes (a shared page counts
once) and resident sizes.
"""

import sys
from contextlib import suppress
from pathlib import Path

import psutil


def main(log, *argv):
    process, proportional, resident = psutil.Popen(argv), 0, 0
    while True:
        with suppress(psutil.TimeoutExpired):
            status = process.wait(0.5)
            break
        sizes = []
        with suppress(psutil.NoSuchProcess):
            for each in (process, *process.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    sizes.append(each.memory_full_info())
        proportional = max(proportional, sum(size.pss for size in sizes))
        resident = max(resident, sum(size.rss for size in sizes))
    with Path(log).open("a") as file:
        print(proportional // 10**6, resident // 10**6, file=file)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
