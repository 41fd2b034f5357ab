import heapq
import itertools
import math

import numpy as np
import pytest
import shapely

from tablesight.tabletop.pieces import Standing
from tablesight.tabletop.places import Doubt, Place, turn_between
from tablesight.tabletop.reach import reach
from tablesight.tabletop.routes import cheapest_route
from tablesight.tabletop.shapes import Shape
from tests.tabletop.tables import (
    SIZE,
    horseshoe,
    one_truth,
    random_table,
    seen_by_camera,
    terrain,
    unit,
    wall,
)

MOVER = unit(10, 10)


def route(x, y, obstacles=(), mover=MOVER, z=0.0, **keys):
    return cheapest_route(mover, Place(x, y, z), obstacles, SIZE, **keys)


def doorway(width, length=4, slop=0.0):
    return [wall(13, 10 + side * (length + width) / 2, 0.2, length, slop=slop) for side in (-1, 1)]


def test_open_ground_is_a_straight_line():
    found = route(13, 14, [MOVER])
    assert (found.cost, found.error, found.path) == (5, 0, ((10, 10), (13, 14)))
    assert found.facing == pytest.approx(53.13, abs=0.01)


@pytest.mark.parametrize(
    ("to", "final", "cost"),
    [((10, 15), None, 6), ((14, 10), 90, 5), ((7, 10), 0, 7), ((10, 10), 315, 0.5), ((10, 10), None, 0)],
)
def test_every_pivot_is_paid_for(to, final, cost):
    assert route(*to, turn_cost=1, final_facing=final).cost == pytest.approx(cost)


def test_round_a_silo_by_two_tangents_and_an_arc():
    found = route(16, 10, [terrain(13, 10, Shape.circle(2))], turn_cost=1)
    assert found.length == pytest.approx(2 * math.sqrt(9 - 1.5**2) + 1.5 * math.pi / 3, abs=0.003)
    assert found.turning == pytest.approx(90, abs=0.3)


def test_the_longer_way_wins_if_it_needs_less_turning():
    mover, silo = unit(10, 10, facing=90), [terrain(13, 10.2, Shape.circle(2))]
    assert route(16, 10, silo, mover).path[1][1] < 10
    assert route(16, 10, silo, mover, turn_cost=1).path[1][1] > 10


def test_terrain_at_either_end_is_climbed_and_not_gone_round():
    bunker = [wall(14, 10, 3, 3, 1.5)]
    assert route(14, 10, bunker, z=1.5).cost == pytest.approx(5.5)
    assert route(14, 10, bunker, z=1.5, climbs=False).cost == pytest.approx(4)
    assert route(10, 10, bunker, unit(14, 10, z=1.5)).cost == pytest.approx(5.5)


def test_a_doorway_must_be_as_wide_as_the_mover():
    assert route(16, 10, doorway(1)).cost == pytest.approx(6)
    assert route(16, 10, doorway(0.99)).cost > 11
    assert route(16, 10, doorway(0.5), unit(10, 10, Shape.rectangle(2, 0.5))).cost == pytest.approx(6)


@pytest.mark.parametrize("width", [0.98, 1.02])
def test_a_doorway_within_the_error_makes_the_bound_cover_both_ways(width):
    found = route(16, 10, doorway(width, slop=0.02))
    assert found.tight
    assert found.cost - found.error <= 6
    assert found.cost + found.error >= route(16, 10, doorway(0.9)).cost


@pytest.mark.parametrize("width", [0.98, 1.02])
def test_the_only_way_through_is_never_sure_if_it_is_tight(width):
    found = route(16, 10, doorway(width, 30, slop=0.02))
    assert found.tight
    assert found.cost == pytest.approx(6)
    assert found.error > max(SIZE)


def test_a_wide_doorway_adds_no_error():
    assert route(16, 10, doorway(1.2, slop=0.02)).error == 0


def test_the_path_stays_on_the_table():
    mover = unit(10, 1)
    assert route(16, 1, [wall(13, 3, 0.2, 6)], mover).cost > 12
    assert route(16, 1, [wall(13, 18, 0.2, 36)], mover) is None
    assert route(10, -2, [], mover).cost == 3


def test_there_is_no_way_onto_another_unit_or_through_a_waypoint_in_a_wall():
    assert route(14, 10, [unit(14.1, 10)]) is None
    assert route(16, 10, [wall(13, 10, 1, 1)], via=[(13, 10)]) is None


@pytest.mark.parametrize("apart", [1, 0.97, 0.6])
def test_base_contact_at_either_end_is_no_trap(apart):
    assert route(6, 10, [unit(10 + apart, 10)]).cost == pytest.approx(4)
    assert route(14, 10, [unit(14 + apart, 10)]).cost == pytest.approx(4)
    assert 4.3 < route(14, 10, [unit(10 + apart, 10)]).cost < 5.5


def test_starting_against_a_wall_gives_no_way_through_it():
    assert route(12, 10, [wall(10.2, 10, 0.1, 8)]).cost > 8


def test_waypoints_are_passed_in_order():
    found = route(10, 10, via=[(14, 10), (14, 13)], turn_cost=1)
    assert found.length == pytest.approx(12)
    assert found.turning == pytest.approx(216.87, abs=0.01)
    silo = [terrain(13, 10, Shape.circle(2))]
    assert route(10, 10, silo, via=[(16, 10)]).cost == pytest.approx(2 * route(16, 10, silo).cost)


def test_out_of_a_horseshoe():
    found = route(5, 10, [terrain(10, 10, horseshoe())])
    assert max(x for x, _ in found.path) > 12


def test_a_tapped_destination_brings_its_error():
    assert cheapest_route(MOVER, Place(13, 14, doubt=Doubt(0.1)), [], SIZE).error == pytest.approx(0.1)


@pytest.mark.parametrize("turn_cost", [0, 1])
def test_the_bound_holds_and_is_not_padded(turn_cost):
    rng = np.random.default_rng(5)
    seen = [seen_by_camera(p) for p in (MOVER, unit(18, 11), wall(13, 8, 0.5, 6), wall(16, 13, 0.5, 6))]

    def move(pieces):
        return cheapest_route(pieces[0], pieces[1].place, pieces[2:], SIZE, turn_cost=turn_cost)

    found = move(seen)
    misses = np.array([abs(move(one_truth(rng, seen)).cost - found.cost) for _ in range(100)])
    assert (misses > found.error).sum() <= 3
    assert misses.max() > 0.6 * found.error


def open_table(seed):
    """A mover, obstacles, and the ground that its centre must keep off, none of it under the mover."""
    army, ground = random_table(np.random.default_rng(seed), 3, 4, (12, 12))
    obstacles = [o for o in army[1:] + ground if o.depth_of(army[0].place.xy) < -0.6]
    mover = Standing(MOVER.piece, Place(*army[0].place.xy, facing=army[0].place.facing))
    return mover, obstacles, shapely.union_all([o.outline.simplify(0.01).buffer(0.5, 3) for o in obstacles])


def brute_force(mover, closed, turn_cost):
    """The cheapest cost to any point, trying every leg between any two corners."""
    corners = [tuple(c) for c in shapely.get_coordinates(closed).tolist() if min(c) >= 0 and max(c) <= 12]
    nodes = [mover.place.xy, *set(corners)]
    inner = closed.buffer(-1e-6)
    shapely.prepare(inner)

    def seen_from(point):
        free = ~shapely.intersects(inner, shapely.linestrings([[point, node] for node in nodes]))
        return {node for node in itertools.compress(nodes, free) if node != point}

    def step(cost, here, facing, there):
        heading = math.degrees(math.atan2(there[1] - here[1], there[0] - here[0]))
        cost += math.dist(here, there) + turn_cost * abs(turn_between(facing, heading)) / 90
        return cost, there, heading if turn_cost else 0

    onward = {node: seen_from(node) for node in nodes}
    best, soonest, queue = {}, {}, [(0, nodes[0], mover.place.facing)]
    while queue:
        cost, here, facing = heapq.heappop(queue)
        first_cost, first_facing = soonest.setdefault(here, (cost, facing))
        # It is no use to arrive dearer than the first to arrive could turn to face this way.
        pivoted = first_cost + turn_cost * abs(turn_between(first_facing, facing)) / 90
        if (here, facing) not in best and cost <= pivoted:
            best[here, facing] = cost
            for there in onward[here]:
                heapq.heappush(queue, step(cost, here, facing, there))

    def cost_to(point):
        last = seen_from(point)
        return min(
            (step(c, *state, point)[0] for state, c in best.items() if state[0] in last), default=math.inf
        )

    return cost_to


@pytest.mark.parametrize("turn_cost", [0, 1])
@pytest.mark.parametrize("seed", range(5))
def test_routes_and_reach_agree_with_brute_force(seed, turn_cost):
    mover, obstacles, closed = open_table(seed)
    cost_to = brute_force(mover, closed, turn_cost)
    area = reach(mover, 8, obstacles, (12, 12), turn_cost=turn_cost)
    assert area.is_valid
    points = np.random.default_rng(seed).uniform(0, 12, (100, 2)).tolist()
    for i, point in enumerate(map(tuple, points)):
        if closed.boundary.distance(shapely.Point(point)) < 0.06:
            continue
        expected = cost_to(point)
        # The brute force's curves are coarse, so it cuts corners a little.
        if abs(expected - 8) > 0.15:
            assert shapely.contains_xy(area, *point) == (expected < 8)
        if i < 14 and not shapely.contains_xy(closed, *point):
            found = cheapest_route(mover, Place(*point), obstacles, (12, 12), turn_cost=turn_cost)
            assert (found.cost if found else math.inf) == pytest.approx(expected, abs=0.15)
            if found:
                path = shapely.LineString(found.path)
                assert all(path.distance(o.outline) > 0.495 for o in obstacles)


def test_reach_on_open_ground_is_a_disc_cut_by_the_tables_edge():
    assert reach(MOVER, 6, [], SIZE).area == pytest.approx(math.pi * 36, rel=0.002)
    assert reach(unit(0, 10), 6, [], SIZE).area == pytest.approx(math.pi * 18, rel=0.002)
    assert reach(MOVER, 0, [], SIZE).is_empty


def test_reach_is_shorter_behind_a_mover_that_pays_to_turn():
    left, _, right, _ = reach(MOVER, 6, [], SIZE, turn_cost=1).bounds
    assert right == pytest.approx(16, abs=0.01)
    assert 5.8 < left < 6


def test_reach_leads_out_of_base_contact():
    area = reach(MOVER, 6, [unit(10.97, 10)], SIZE)
    assert shapely.contains_xy(area, [5, 13, 11], [10, 10, 10]).tolist() == [True, True, False]
