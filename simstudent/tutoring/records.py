"""A learner's examples and rules as plain data, and back. All else is rebuilt from them."""

from typing import Any

from simstudent.learner.examples import Case, Example, Traces
from simstudent.learner.how.stored import Data, Operators, dump_how, load_how
from simstudent.learner.learner import Learner
from simstudent.learner.rule import Method, Rule
from simstudent.learner.when.facts import Fact, Inside, Literal, Term, Test
from simstudent.learner.where.specific_to_general import Constraint, Where
from simstudent.learner.where.spots import Spot
from simstudent.world.elements import Element
from simstudent.world.layout import Layout
from simstudent.world.spans import Span
from simstudent.world.state import State


def dump(learner: Learner) -> Data:
    log = learner.log
    layouts: dict[Layout, int] = {}
    examples = [_dump_example(example, layouts) for example in log.examples]
    return {
        "rules": [dump_rule(rule) for rule in learner.rules],
        "rules_made": learner.skills.made,
        "problems_ended": log.problem,
        "time": learner.time,
        "time_away": learner.time_away,
        "forgotten": [example.id for example in log.examples if example.is_forgotten],
        # Examples refer to cells by position, and a formatter may sort an object's keys.
        "layouts": [
            {
                "levels": each.levels,
                "cells": list(zip(each.names, each.places, each.elements, strict=True)),
                "left_open": sorted(log.left_open.get(each, ())),
            }
            for each in layouts
        ],
        "examples": examples,
    }


def restore(learner: Learner, data: Data) -> None:
    """Fill a new learner with what `dump` gave."""
    log, layouts = learner.log, list(map(_layout, data["layouts"]))
    operators = {operator.name: operator for operator in learner.knowledge.operators}
    for number, entry in enumerate(data["examples"]):
        if entry["problem"] != log.problem:
            log.end_problem()
        log.add(_example(number, log.problem, entry, layouts, operators))
    if data["problems_ended"] > log.problem:
        log.end_problem()
    for layout, entry in zip(layouts, data["layouts"], strict=True):
        if cells := entry.get("left_open"):
            log.leave_open(layout, map(int, cells))
    for number in data["forgotten"]:
        log.examples[number].is_forgotten = True
    learner.time, learner.time_away = float(data["time"]), float(data["time_away"])
    learner.rules += [_rule(entry, log.examples, operators) for entry in data["rules"]]
    learner.skills.made = int(data["rules_made"])
    for rule in learner.rules:
        # Trying each rule once brings damage to light now, and not at some later step.
        example, cells, text = rule.origin
        rule.method.write(example.state, cells, learner.sight)
        rule.method.ready(learner.sight.look(example.state), rule.is_press)
        rule.fires(example.state, cells, text, learner.sight)


def _layout(entry: Data) -> Layout:
    names, places, elements = zip(*entry["cells"], strict=True)
    kinds = [Element(kind, str(label), tuple(options)) for kind, label, options in elements]
    return Layout.of(names, tuple(map(tuple, places)), tuple(entry["levels"]), tuple(kinds))


def _dump_example(example: Example, layouts: dict[Layout, int]) -> Data:
    layout, texts, locked, _ = example.state
    said = {
        "demonstrated": example.demonstrated,
        "skill": example.skill,
        "cells": example.cells,
        "how": example.how and dump_how(example.how),
        "source": example.source,
        "slip": example.is_slip,
        "traces": example.traces,
    }
    return {
        "problem": example.problem,
        "time": example.time,
        "layout": layouts.setdefault(layout, len(layouts)),
        "texts": texts,
        "locked": "".join(["1" if lock else "0" for lock in locked]),
        "action": (example.action.cell, example.action.text),
        "correct": example.correct,
        **{key: value for key, value in said.items() if value},
    }


def _traces(entry: Data) -> Traces:
    return tuple((float(a), float(b), float(c)) for a, b, c in entry.get("traces", ()))


def _example(
    number: int, problem: int, entry: Data, layouts: list[Layout], operators: Operators
) -> Example:
    layout, source = layouts[entry["layout"]], entry.get("source")
    _, texts, locks = zip(
        *zip(layout.names, entry["texts"], entry["locked"], strict=True), strict=True
    )
    return Example(
        number,
        problem,
        float(entry["time"]),
        State(layout, tuple(map(str, texts)), tuple(lock == "1" for lock in locks)),
        layout.action(*map(str, entry["action"])),
        bool(entry["correct"]),
        (int(source[0]), tuple(map(int, source[1]))) if source else None,
        bool(entry.get("demonstrated")),
        entry.get("skill"),
        tuple(entry.get("cells") or ()) or None,
        load_how(entry["how"], operators) if "how" in entry else None,
        bool(entry.get("slip")),
        traces=_traces(entry),
    )


def dump_rule(rule: Rule) -> Data:
    return {
        "id": rule.id,
        "skill": rule.skill,
        **_dump_method(rule.method),
        "when": [[_dump_literal(literal) for literal in clause] for clause in rule.when],
        "when_length": rule.when_length,
        "rivals": [_dump_method(rival) for rival in rule.rivals],
        "evidence": rule.evidence,
        "right": rule.right,
        "wrong": rule.wrong,
        "traces": rule.traces,
        "in_any_order": rule.in_any_order,
        "origin": _dump_case(rule.origin),
        "examples": [_dump_case(case) for case in rule.positives],
        "negatives": [_dump_case(case) for case in rule.negatives],
    }


def _rule(entry: Data, examples: list[Example], operators: Operators) -> Rule:
    def case(data: list[Any]) -> Case:
        return Case(examples[data[0]], tuple(map(int, data[1])), str(data[2]))

    return Rule(
        int(entry["id"]),
        str(entry["skill"]),
        _method(entry, operators),
        case(entry["origin"]),
        tuple(tuple(map(_literal, clause)) for clause in entry["when"]),
        float(entry["when_length"]),
        list(map(case, entry["examples"])),
        list(map(case, entry["negatives"])),
        [_method(rival, operators) for rival in entry["rivals"]],
        float(entry["evidence"]),
        int(entry["right"]),
        int(entry["wrong"]),
        _traces(entry),
        bool(entry.get("in_any_order")),
    )


def _dump_case(case: Case) -> list[Any]:
    return [case.example.id, case.cells, case.text]


def _dump_method(method: Method) -> Data:
    (slots, constraints, rewrites), how, cost = method
    where = {"cells": slots, "constraints": sorted(constraints, key=str), "rewrites": rewrites}
    return {"where": where, "how": dump_how(how), "cost": cost}


def _method(entry: Data, operators: Operators) -> Method:
    where = entry["where"]
    constraints = frozenset(Constraint(*each) for each in where["constraints"])
    paths = Where(int(where["cells"]), constraints, bool(where.get("rewrites")))
    return Method(paths, load_how(entry["how"], operators), float(entry["cost"]))


def _dump_literal(literal: Literal) -> Data:
    (name, constant), terms = literal.fact
    of = list(map(_dump_term, terms))
    return {"test": name, "constant": constant, "of": of, "negated": literal.negated}


def _dump_term(term: Term) -> int | Data:
    if isinstance(term, Inside):
        return {"in": _dump_term(term.whole), "span": term.span._asdict()}
    return term if isinstance(term, int) else term._asdict()


def _literal(entry: Data) -> Literal:
    test = Test(str(entry["test"]), str(entry["constant"]))
    return Literal(Fact(test, tuple(map(_term, entry["of"]))), bool(entry["negated"]))


def _term(entry: Any) -> Any:
    if isinstance(entry, int):
        return entry
    if "in" in entry:
        return Inside(_term(entry["in"]), Span(**entry["span"]))
    return Spot(tuple(entry["place"]), tuple(entry["relative"]))
