"""Short, seeded runs of what `python -m benchmarks CLONE kills reliability` runs at length."""

import pytest

from benchmarks.ordeals import gate, hooks, saving, sharing
from benchmarks.ordeals.crowd import crowd
from benchmarks.ordeals.flips import flips
from benchmarks.ordeals.full_disks import cramp
from benchmarks.ordeals.kills import Kills
from benchmarks.ordeals.operations import OPERATIONS

# These fork a test process, which may have threads: the child takes none of their locks.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture
def operation(request, tmp_path, tools_on_path):
    return request.param(tmp_path, seed=1)


def each_of(kinds):
    return pytest.mark.parametrize("operation", kinds, indirect=True, ids=lambda kind: kind.__name__)


@each_of(OPERATIONS)
def test_a_kill_loses_nothing(operation):
    kills = Kills(operation)
    kills.at_random(until=1 + operation.share // 5)
    assert kills.states


@each_of([hooks.InstallForGit])
def test_the_users_own_hook_runs_at_every_step_of_an_install(operation):
    kills = Kills(operation)
    kills.at_steps()
    assert kills.landed > 10


@each_of([saving.FirstCreate, saving.Collect, saving.Restore, saving.Revert, sharing.Import, gate.Check])
def test_a_full_disk_loses_nothing(operation):
    assert cramp(operation, None, growth=4)


def test_writers_readers_and_a_gc_at_once(tmp_path):
    assert crowd(tmp_path, 4) == 32


def test_a_flipped_bit_is_reported_or_harmless(tmp_path):
    assert flips(tmp_path, 30, seed=1).keys() == {"reported", "harmless"}
