import numpy as np
import pytest
import shapely

from tablesight.tabletop.corridor import Corridor
from tablesight.tabletop.plan_sight import plan_sight
from tablesight.tabletop.shapes import Shape
from tablesight.tabletop.sight import sight
from tests.tabletop.tables import horseshoe, one_truth, random_table, seen_by_camera, terrain, unit, wall

A, B = unit(10, 10), unit(20, 10)
both = pytest.mark.parametrize("look", [sight, plan_sight])


def names(found):
    return [piece.name for piece in found.in_the_way]


def slit(x, width, y=10, **keys):
    return [wall(x, y + side * (2.5 + width / 2), 0.02, 5, **keys) for side in (-1, 1)]


@both
def test_open_ground_is_clear(look):
    found = look(A, B, [A, B, wall(15, 14, 3, 3), wall(20.6, 10, 0.2, 6), wall(9.4, 10, 0.2, 6)])
    assert (found.verdict, found.hidden, found.in_the_way, found.close) == ("clear", 0, (), False)


@both
def test_walls_that_touch_leave_no_crack(look):
    walls = [wall(15, 5, 0.2, 10), wall(15, 15, 0.2, 10)]
    assert look(A, B, walls).verdict == "blocked"
    tee = look(unit(10, 5), unit(20, 15), [*walls, wall(16.6, 10, 3, 0.2)])
    assert (tee.verdict, tee.hidden, tee.close) == ("blocked", 1, False)


@both
@pytest.mark.parametrize("x", [10.6, 15, 19.4])
def test_a_hairline_gap_is_found(look, x):
    found = look(A, B, slit(x, 0.002, y=10.137))
    assert found.verdict != "blocked"
    (x0, y0, _), (x1, y1, _) = found.line
    assert y0 + (y1 - y0) * (x - x0) / (x1 - x0) == pytest.approx(10.137, abs=0.001)


@both
def test_two_gaps_are_seen_through_only_if_they_line_up_with_both_units(look):
    assert look(A, B, slit(13, 0.004, 10.11) + slit(17, 0.004, 9.93)).verdict == "cover"
    assert look(A, B, slit(13, 0.004, 10.3) + slit(17, 0.004, 9.7)).verdict == "blocked"


@both
def test_a_wire_gives_cover(look):
    assert look(A, B, [terrain(19, 10.123, Shape.circle(0.002))]).verdict == "cover"


@both
def test_a_crack_within_the_error_is_never_seen_through_with_confidence(look):
    found = look(A, B, slit(15, 0.03, slop=0.02))
    assert (found.verdict, found.close) == ("cover", True)
    assert not look(A, B, slit(15, 0.3, slop=0.02)).close


@both
def test_a_thin_wall_right_across_blocks_whatever_its_error(look):
    found = look(A, B, [wall(15, 10, 0.05, 8, facing=40, slop=0.2)])
    assert (found.verdict, found.close) == ("blocked", False)


def test_error_that_the_whole_table_shares_makes_nothing_close():
    pieces = [seen_by_camera(piece, 0.0005) for piece in (A, B, *slit(15, 0.03))]
    assert pieces[2].place.error > 0.03
    assert not sight(pieces[0], pieces[1], pieces).close


@both
def test_units_that_overlap_see_each_other(look):
    assert look(A, unit(10.9, 10), [wall(10.45, 10, 0.1, 6)]).verdict == "clear"


def test_a_low_wall_shelters_whoever_stands_behind_it_and_not_who_looks_over_it():
    found = sight(A, B, [wall(19.2, 10, 0.2, 6, 0.6, name="Wall")])
    assert (found.verdict, names(found)) == ("cover", ["Wall"])
    assert found.hidden == pytest.approx(0.48, abs=0.01)
    assert found.line[1][2] > 0.6
    assert sight(A, B, [wall(10.8, 10, 0.2, 6, 0.6)]).verdict == "clear"


def test_roofs():
    tower, sniper = wall(10, 10, 1.2, 1.2, 6), unit(10, 10, z=6)
    assert sight(sniper, B, [tower, wall(13, 10, 0.2, 8, 2)]).verdict == "clear"
    assert sight(B, sniper, [wall(10, 10, 3, 3, 6)]).verdict == "cover"
    assert sight(B, sniper, [wall(10, 10, 12, 12, 6)]).verdict == "blocked"


def test_sight_passes_under_a_bridge():
    assert sight(A, B, [wall(15, 10, 2, 8, 1, z=2)]).verdict == "clear"


def test_a_ruin_shelters_the_unit_inside_and_does_not_hinder_it():
    ruin = wall(20, 10, 4, 4, 6, name="Ruin")
    found = sight(A, B, [ruin])
    assert (found.verdict, names(found)) == ("cover", ["Ruin"])
    assert sight(B, A, [ruin]).verdict == "clear"
    assert sight(A, unit(26, 10), [ruin]).verdict == "blocked"


def test_two_units_in_one_wood_both_have_cover():
    wood = [wall(15, 10, 20, 10, 4, blocks=False, name="Wood")]
    assert names(sight(A, B, wood)) == names(sight(B, A, wood)) == ["Wood"]


def test_a_unit_on_a_ruins_very_edge_is_close():
    assert sight(A, unit(20, 10, slop=0.05), [wall(22.02, 10, 4, 4, 6)]).close


@both
def test_a_wood_gives_cover_at_most(look):
    assert look(A, B, [wall(15, 10, 4, 8, 4, blocks=False)]).verdict == "cover"


@both
def test_a_horseshoe_is_open_on_one_side(look):
    assert look(A, B, [terrain(20, 10, horseshoe(), facing=180)]).verdict == "clear"
    assert look(A, B, [terrain(20, 10, horseshoe())]).verdict == "blocked"


@both
def test_things_in_the_way_come_nearest_first(look):
    others = [unit(17, 10, Shape.circle(2), name="Far", height=2), wall(13, 10, 1, 4, name="Near")]
    assert names(look(A, B, others)) == ["Near", "Far"]


@pytest.mark.parametrize(("height", "verdict"), [(0.2, "cover"), (0.5, "cover"), (1, "blocked")])
def test_in_plan_only_what_is_taller_than_one_of_the_two_blocks(height, verdict):
    between = unit(15, 10, Shape.circle(2), height=height)
    assert plan_sight(unit(10, 10, height=2), unit(20, 10, height=0.5), [between]).verdict == verdict


def test_in_plan_a_nose_can_peek_round_a_corner():
    tank = unit(10, 10, Shape.rectangle(3, 0.6), facing=90)
    found = plan_sight(tank, unit(15, 11.5), [wall(10.8, 7.6, 0.3, 6)])
    assert found.verdict == "clear"
    assert found.line[0][1] > 10.6


def test_in_plan_the_hill_under_either_unit_is_ignored():
    climber, hill = unit(10, 10, z=1), wall(10, 10, 4, 4, 1)
    assert plan_sight(climber, B, [hill]).verdict == plan_sight(B, climber, [hill]).verdict == "clear"


def brute_force(viewer, target, others, flat):
    """For each eye, the share hidden by anything and by solid things, by stepping along a grid of lines."""
    eyes = [viewer.outline.exterior.interpolate(i / 14, normalized=True).coords[0] for i in range(14)]
    dots = shapely.get_coordinates(target.outline).view(complex).ravel()
    hull = shapely.MultiPolygon([viewer.outline, target.outline]).convex_hull
    others = [o for o in others if o not in (viewer, target) and o.outline.intersects(hull)]
    shares = []
    for eye in [complex(*eye) for eye in eyes]:
        ahead = complex(*target.place.xy) - eye
        angles = np.angle((dots - eye) / ahead)
        rays = np.sign(ahead) * np.exp(1j * (angles.min() + np.ptp(angles) * (np.arange(48) + 0.5) / 48))
        steps = np.arange(0.01, abs(ahead) + 1.5, 0.02)
        points = eye + rays[:, None] * steps
        reach = steps[shapely.contains_xy(target.outline, points.real, points.imag).argmax(axis=1)]
        heights = target.place.z + target.piece.height * (np.arange(16) + 0.5) / 16
        anything, solid = np.zeros((2, 16, 48), bool)
        for other in others:
            if (
                flat
                and other.piece.kind == "terrain"
                and any(other.holds(u.place.xy) for u in (viewer, target))
            ):
                continue
            inside = shapely.contains_xy(other.outline, points.real, points.imag) & (steps < reach[:, None])
            ray, step = np.nonzero(inside)
            z = viewer.top + (heights[:, None] - viewer.top) * steps[step] / reach[ray]
            level, hit = np.nonzero(flat | ((z > other.place.z) & (z < other.top)))
            anything[level, ray[hit]] = True
            if other.piece.blocks and (not flat or other.top > min(viewer.top, target.top)):
                solid[level, ray[hit]] = True
        shares.append((anything.mean(), solid.mean()))
    return np.array(shares)


@both
def test_sight_agrees_with_brute_force(look):
    verdicts = set()
    for seed in range(9):
        army, ground = random_table(np.random.default_rng(seed), 6, 4, (13, 13))
        shapely.prepare([piece.outline for piece in army + ground])
        for target in army[1:]:
            found = look(army[0], target, army + ground)
            anything, solid = brute_force(army[0], target, army + ground, look is plan_sight).T
            verdicts.add(found.verdict)
            if found.verdict == "blocked":
                assert solid.min() == 1
            elif solid.min() < 1:
                # Its few eyes can only do worse, and its grid is good to a sixteenth.
                assert -0.2 < found.hidden - anything[solid < 1].min() < 0.06
            else:
                assert found.hidden > 0.85
            assert not found.close
    assert verdicts == {"clear", "cover", "blocked"}


@both
def test_settling_a_line_by_one_piece_changes_no_answer(look, monkeypatch):
    tables = []
    for seed in range(3):
        army, ground = random_table(np.random.default_rng(seed), 12, 12, (50, 10))
        tables.append([seen_by_camera(piece, 0.03) for piece in army + ground])

    def answers():
        found = [look(seen[0], target, seen) for seen in tables for target in seen[1:12]]
        return [
            (each.verdict, each.close, each.in_the_way, np.round(each.line, 6).tolist()) for each in found
        ]

    quick = answers()
    monkeypatch.setattr(Corridor, "_across", lambda *_: None)
    assert quick == answers()


def test_the_line_drawn_is_open_unless_sight_is_blocked():
    for seed in range(10):
        army, ground = random_table(np.random.default_rng(seed), 8, 5, (15, 15))
        for target in army[1:]:
            found = sight(army[0], target, army + ground)
            x, y, z = np.linspace(*found.line, 3000)[1:-1].T
            solids = [o for o in army[1:] + ground if o is not target and o.piece.blocks]
            hits = [shapely.contains_xy(o.outline, x, y) & (z > o.place.z) & (z < o.top) for o in solids]
            assert np.any(hits) == (found.verdict == "blocked")


@both
def test_a_verdict_that_is_not_close_survives_the_errors(look):
    rng = np.random.default_rng(3)
    sure = wrong = 0
    for _ in range(10):
        army, ground = random_table(rng, 8, 4, (15, 15))
        seen = [seen_by_camera(piece, 0.02) for piece in army + ground]
        found = {i: look(seen[0], seen[i], seen) for i in range(1, 8)}
        for truth in (one_truth(rng, seen) for _ in range(5)):
            for i in (i for i in found if not found[i].close):
                sure += 1
                wrong += look(truth[0], truth[i], truth).verdict != found[i].verdict
    assert wrong <= sure / 100
    assert sure >= 0.7 * 10 * 7 * 5
