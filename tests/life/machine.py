"""A library's whole life as one state machine: any move after any other, with the invariants checked after each."""

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, run_state_machine_as_test

from tests.life.answers import Asking
from tests.life.catalogues import Importing
from tests.life.organising import Organising
from tests.life.owner import Collecting, Describing, Keywording, Writing
from tests.life.surroundings import Disk, OtherPrograms, Process


class WholeLife(
    Keywording, Describing, Collecting, Organising, Writing, Disk, OtherPrograms, Process, Importing, Asking
):
    @initialize(upgrade=st.booleans(), is_large=st.booleans())
    def start(self, upgrade, is_large):
        self.pretend(is_large)
        self.begin("upgraded" if upgrade and "upgraded" in self.world.starts else "new")


def live(machine, world, lives, moves, number=0, shrink=False):
    """Run that many lives from a seed. A failure raises, with the moves that led to it among its notes."""
    options = settings(
        max_examples=lives,
        stateful_step_count=moves,
        deadline=None,
        database=None,
        derandomize=False,
        phases=[Phase.generate, *[Phase.shrink] * shrink],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(seed(number)(type(machine.__name__, (machine,), {"world": world})), settings=options)
