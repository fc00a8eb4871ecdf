from tests.access.decisions import DECISIONS
from tests.support.description import registered_routes


def test_every_route_has_one_decision_on_who_may_call_it():
    assert sorted(each.route for each in DECISIONS) == sorted(registered_routes())
