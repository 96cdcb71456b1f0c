"""Checks that every variable of a protocol will have one value by the time it is used."""

import difflib
from collections.abc import Collection, Iterable

from townsfolk.protocols.language.syntax import Stage, Variable, bound_by, used_by
from townsfolk.protocols.language.tokens import ProtocolError


def check_bound(uses: Iterable[Variable], bound: Collection[Variable]) -> None:
    for variable in uses:
        if variable not in bound:
            close = difflib.get_close_matches(variable.name, [v.name for v in bound], n=1)
            hint = f"did you mean <{close[0]}" if close else f"bind it with >{variable.name}"
            raise ProtocolError(variable.where, f"<{variable.name} has no value here; {hint}")


def check_distinct(variables: Iterable[Variable]) -> None:
    labels: set[str] = set()
    for variable in variables:
        if variable.label in labels:
            raise ProtocolError(variable.where, f">{variable.name} is bound twice at once")
        labels.add(variable.label)


def check_stages(stages: Collection[Stage], given: Iterable[Variable]) -> None:
    bound = set(given)
    for stage in stages:
        binds = [variable for reaction in stage for variable in bound_by(reaction)]
        check_distinct(binds)
        if len(stage) > 1 and (again := next((v for v in binds if v in bound), None)):
            raise ProtocolError(
                again.where, f">{again.name} cannot be bound again by a parallel reaction"
            )
        waiting = list(stage)
        while waiting:
            ready = next((r for r in waiting if bound.issuperset(used_by(r))), waiting[0])
            check_bound(used_by(ready), bound)
            bound.update(bound_by(ready))
            waiting.remove(ready)
