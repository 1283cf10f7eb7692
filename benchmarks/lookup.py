"""The cost of finding a sentence's tasklet among 10,000, against among 1,000. All are for one site.

python benchmarks/lookup.py
"""

import random
import statistics
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.library import tasklet

from trodden.scheduler.matching import fitting
from trodden.store.database import Store
from trodden.store.library import Library

URL = "http://127.0.0.1:1"
QUALITIES = (
    "annual daily main net gross local spare final opening legal blue red green north south east"
    " west upper lower inner"
)
FIELDS = (
    "price owner limit title status budget margin weight height rating discount deposit balance"
    " colour size code"
)
FIELDS += " language currency manager carrier quota tariff licence warranty supplier"
RECORDS = (
    "customer invoice order ticket project product vehicle course patient lease claim shipment"
    " asset contract room"
)
RECORDS += " recipe survey server domain campaign"
QUERIES = 300


def main():
    chance = random.Random(1)
    wordings = [
        f"Show the {a} {b} of the {c} {{name}}"
        for a, b, c in product(*map(str.split, (QUALITIES, FIELDS, RECORDS)))
    ]
    chance.shuffle(wordings)
    with TemporaryDirectory() as folder:
        stores = {size: Store(Path(folder) / str(size)) for size in (1_000, 10_000)}
        for size, store in stores.items():
            Library(store).add(*(tasklet(f"t{n}", wordings[n], URL) for n in range(size)))
        seconds, found = {size: [] for size in stores}, dict.fromkeys(stores, 0)
        for _, (size, store) in product(range(QUERIES), stores.items()):
            wanted = chance.randrange(size)
            began = time.perf_counter()
            fits = fitting(wordings[wanted].format(name="Acme"), URL, store)
            seconds[size].append(time.perf_counter() - began)
            found[size] += [fit.tasklet.id for fit in fits] == [f"t{wanted}"]
    small, large = (statistics.median(seconds[size]) for size in stores)
    for size in stores:
        print(
            f"{size:6,} tasklets: {1000 * statistics.median(seconds[size]):.1f} ms; found"
            f" {found[size]} of {QUERIES}"
        )
    print(f"ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
