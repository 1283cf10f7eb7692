"""Whether rollouts that write to the same record at the same time see each other's data.

python benchmarks/rl_isolation.py [EPISODES]

Four rollouts each save their own note in the tests' notebook app, wait until all four have, and
load the page again. As a control, a few episodes are then run on one shared copy.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Barrier

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from rl.notebook_suite import NOTES, notebook_suite, saving
from support import notebook

from trodden.api.calls import settings_for
from trodden.gym.rollout import Rollout
from trodden.pool.instance import Instance

CONTROL = 8  # episodes


def notes_in(rollout):
    """In the field, and in the history of saves."""
    page = rollout.env.episode.tab.page
    return {note for note in NOTES if note in page.text or note == page.elements[0].value}


def measure(name, options, episodes):
    all_have_written = Barrier(len(NOTES), timeout=600)

    def play(task):
        results = []
        with closing(Rollout(**options)) as rollout, ExitStack() as failing:
            failing.callback(all_have_written.abort)  # the others must not wait for it
            for _ in range(episodes // len(NOTES)):
                rollout.begin(task)
                at_start = notes_in(rollout)
                for action in saving(NOTES[task]):
                    rollout.act(action)
                all_have_written.wait()
                rollout.act("goto /")
                is_alone = (at_start, notes_in(rollout)) == (set(), {NOTES[task]})
                rollout.act("finish")
                results.append((not is_alone, rollout.total))
            failing.pop_all()
        return results

    with ThreadPoolExecutor(len(NOTES)) as threads:
        results = [result for own in threads.map(play, range(len(NOTES))) for result in own]
    leaks, reward = map(sum, zip(*results, strict=True))
    print(f"{name}: {leaks} of {len(results)} episodes saw other data; {reward:g} were rewarded")


def main(episodes=200):
    with TemporaryDirectory() as folder:
        options = notebook_suite(Path(folder))
        measure("A copy each", options, int(episodes))
        site = {"site": options.pop("site"), "sandbox": True}
        with closing(Instance(settings_for(notebook.URL, site))) as shared:
            shared.start()
            measure("One app", options | {"url": shared.settings.url}, CONTROL)


if __name__ == "__main__":
    main(*sys.argv[1:])
