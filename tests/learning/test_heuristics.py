"""One short trace for each thing that the learner does beyond the paper."""

from random import Random

from simstudent import Action, Layout, State, library
from simstudent.inspect.wording import Wording
from simstudent.learner.costs import WEIGHTS
from simstudent.learner.learner import Learner
from simstudent.tutoring import records
from simstudent.tutoring.presets import PRESETS
from simstudent.world.knowledge import PriorKnowledge

ROW = Layout.grid([["a", "b", "c", "x", "y"]])
DIGITS = "add", "multiply", "ones_digit", "tens_digit"


def learner_with(*operators, preset="efficient"):
    known = tuple(library.OPERATORS[name] for name in operators)
    knowledge = PriorKnowledge(known, tuple(library.PREDICATES.values()), depth=4)
    return Learner(knowledge, PRESETS[preset].settings)


def work(learner, given, layout=ROW, **entries):
    """Take a learner through a problem. `!` is an error, `?` a demonstration and `+` its own."""
    state = State.of(layout, given if isinstance(given, dict) else dict(zip("abc", given)))  # noqa: B905
    trace = ""
    for cell, value in entries.items():
        action = Action(cell, str(value))
        while (found := learner.propose(state)) and found[0].action != action:
            learner.judge(state, found[0], False)
            trace += "!"
        learner.judge(state, found[0], True) if found else learner.study(state, action)
        trace, state = trace + "?+"[bool(found)], state.after(action)
    learner.end_problem()
    return trace


def said(learner, part, rule=-1):
    return " ".join(getattr(Wording(learner.rules[rule], learner.knowledge), part)())


def test_a_rules_intermediate_result_explains_another_step_at_once():
    learner = learner_with(*DIGITS)
    for a, b, c in (7, 8, 3), (6, 9, 4), (8, 4, 5), (9, 7, 2), (3, 9, 6), (7, 6, 1), (4, 7, 3):
        work(learner, (a, b, c), x=(a * b + c) % 10)
    work(learner, (9, 8, 5), x=7)
    work(learner, (8, 9, 4), x=6, y=7)
    assert said(learner, "how").endswith("Write the tens digit of that.")
    assert work(learner, (6, 7, 5), x=7, y=4) == "++"


def test_a_rule_that_keeps_erring_has_its_how_part_sought_again():
    learner = learner_with("add", "tens_digit", preset="classic")
    for a, b in (7, 8), (9, 4), (6, 6):
        work(learner, (a, b, 1), x=1, y="end")
    assert said(learner, "how", 0) == "Write c."
    for a, b in (7, 2), (3, 4), (8, 1), (2, 6), (9, 0), (5, 3), (1, 8), (4, 5):
        work(learner, (a, b, 1), y="end")
        work(learner, (b + 1, 9, 1), x=1, y="end")
    assert "tens digit" in said(learner, "how", 0)


def test_a_rare_fact_is_a_better_condition_than_a_common_one():
    learner = learner_with()
    work(learner, (12, 15, 40), x="convert")
    work(learner, (17, 19, 31), x="convert")
    work(learner, (14, 14, 22), y="keep")
    assert said(learner, "when", 0) == "If a is not the same as b."


def test_two_cells_are_likelier_than_one_cell_twice():
    learner = learner_with("add")
    work(learner, (10, 20, 15), x=30)
    assert len(learner.rules[0].origin.cells) == 3
    work(learner := learner_with("add"), (21, 10, 11), y=42)
    assert said(learner, "how") == "Write a plus a."


def test_a_coincidence_that_keeps_erring_falls_silent():
    learner = learner_with("add", preset="classic")
    work(learner, (3, 4, 5), x=7)
    traces = [work(learner, given, y="no") for given in [(3, 4, 5 + n) for n in range(1, 9)]]
    assert traces[-1] == "+"
    assert "".join(traces).count("!") <= 3


def test_a_step_that_a_problem_did_without_counts_against_its_rule():
    learner = learner_with("add", "multiply")
    work(learner, (21, "+", 34), x=55)
    assert work(learner, (12, "*", 13), y=156) == "?"
    assert [case.text for case in learner.rules[0].negatives] == ["25"]


def test_a_rule_learns_to_wait_for_a_step_that_is_sometimes_due():
    learner = learner_with("multiply", "tens_digit", preset="classic")
    sums = [(a, b) for a in (7, 2, 9, 3, 6, 4) for b in (8, 3, 1, 5, 2)]
    traces = [
        work(learner, (a, b, 70 + a), **{"x": a * b // 10} if a * b > 9 else {}, y=70 + a)
        for a, b in sums
    ]
    assert "".join(traces[-8:]).strip("+") == ""
    assert any("no step is due in x" in said(learner, "when", n) for n in range(len(learner.rules)))


def test_a_rule_moves_along_a_level_as_its_sibling_does():
    layout = Layout.grid([[f"{name}{row}" for name in "abxy"] for row in range(2)])
    learner, given = learner_with("add", "multiply"), {"a0": 12, "b0": 15, "a1": 23, "b1": 31}
    work(learner, given, layout, x0=27, y0=180, x1=54)
    assert "in any row" in said(learner, "where", 1)


def test_one_step_confirmed_in_two_states_is_no_more_evidence():
    learner, state = learner_with(), State.of(ROW, {"a": 14})
    evidence = learner.study(state, Action("x", "14")).evidence
    later = state.after(Action("y", "so"))
    learner.judge(later, learner.propose(later)[0], True)
    assert learner.rules[0].evidence == evidence


def test_certainty_grows_with_examples_and_falls_at_a_new_sign():
    learner, certainties = learner_with("add"), []
    for a, b in (21, 34), (15, 47), (62, 13), (28, 53), (44, 19), (37, 26):
        work(learner, (a, "+", b), x=a + b)
        certainties.append(learner.propose(State.of(ROW, {"a": 5, "b": "+", "c": 6}))[0].certainty)
    assert certainties == sorted(certainties)
    assert certainties[0] < 0.9 < certainties[-1]
    assert learner.propose(State.of(ROW, {"a": 5, "b": "-", "c": 6}))[0].certainty < 0.6


def carries(learner, count, seed):
    """The tens of a times b, with c added if it is there. Leaving c out is often right."""
    rng, traces = Random(seed), []
    for n in range(count):
        a, b, c = rng.randint(4, 9), rng.randint(4, 9), rng.randint(1, 8) * (n > 3 and n % 2)
        given = {"a": a, "b": b} | ({"c": c} if c else {})
        traces.append(work(learner, given, x=(a * b + c) // 10))
    return "".join(traces[4:])


def test_a_rule_that_ignores_a_carry_hands_its_lucky_steps_to_the_one_that_adds_it():
    carries(learner := learner_with(*DIGITS), 30, seed=0)
    plain, fuller = learner.rules
    assert not any(case.example.state.text("c") for case in plain.positives)
    assert said(learner, "when", 0) == "If c is still to be done."
    assert fuller.where.slots == 4


def test_a_rule_that_erred_soon_gets_the_operator_that_it_lacked():
    shown = [carries(learner_with(*DIGITS), 30, seed).count("?") for seed in range(10)]
    assert sum(shown) <= 33


def test_a_lucky_step_does_not_hold_a_rule_to_a_constant():
    learner = learner_with("add", "tens_digit", preset="classic")
    for a, b in (7, 8), (9, 4), (6, 6), (4, 5):  # The tens of the last sum is not 1.
        work(learner, (a, b, 1), x=1, y="end")
    for a, b in (7, 2), (3, 4), (8, 1), (2, 6), (9, 0), (5, 3), (1, 8), (2, 5):
        work(learner, (a, b, 1), y="end")
        work(learner, (b + 1, 9, 1), x=1, y="end")
    assert "tens digit" in said(learner, "how", 0)


def test_the_seed_chooses_between_less_and_not_greater_until_equal_numbers_come():
    knowledge, traces = PriorKnowledge((), (library.less_than,)), set()
    for seed in range(2):
        learner = Learner(knowledge, seed=seed)
        for a, b in (3, 8), (9, 2), (4, 6), (7, 1), (1, 5), (8, 4), (2, 3), (5, 4), (6, 9), (3, 2):
            work(learner, {"a": a, "b": b}, **({"x": "less"} if a < b else {"y": "more"}))
        traces.add(len(learner.propose(State.of(ROW, {"a": 4, "b": 4}))))
    assert traces == {0, 2}


def test_a_step_that_one_cell_did_without_may_be_missing_from_another():
    layout = Layout.grid([[f"{row}{n}" for n in range(3)] for row in "abc"] + [["x"]])
    learner, rng = learner_with("add"), Random(0)

    def problem(skipped):
        given = {f"a{n}": "" if n == skipped else rng.randint(100, 999) for n in range(3)}
        given |= {f"b{n}": rng.randint(100, 999) for n in range(3)}
        sums = {f"c{n}": given[f"a{n}"] + given[f"b{n}"] for n in range(3) if n != skipped}
        return work(learner, given, layout, **sums, x="end")

    for skipped in None, None, None, None, 0:
        problem(skipped)
    records.restore(loaded := learner_with("add"), records.dump(learner))
    assert list(loaded.log.left_open.values()) == list(learner.log.left_open.values())
    assert problem(1) == "+++"


def test_a_new_when_part_still_covers_an_example_from_long_ago():
    learner = learner_with(preset="classic")
    for given in ("red", "up"), ("blue", "down"), *[("red", "up")] * WEIGHTS.examples:
        work(learner, given, x="go")
    work(learner, ("blue", "up"), y="stop")
    assert work(learner, ("blue", "down"), x="go").endswith("+")


def test_two_cells_that_are_a_choice_do_not_wait_for_each_other():
    learner, rng = learner_with(preset="classic"), Random(0)
    for _ in range(12):
        a, b = rng.sample(range(1, 99), 2)
        trace = work(learner, {"a": a, "b": b}, **{"x" if a < b else "y": "tick"})
    assert trace == "+"
