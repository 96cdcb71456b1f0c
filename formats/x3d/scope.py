"""What both parsers make: a file's or a PROTO's statements, before PROTOs are expanded."""

from collections import ChainMap
from dataclasses import dataclass, field

from townsfolk.formats import limits
from townsfolk.formats.files import Files
from townsfolk.formats.values import FormatError
from townsfolk.formats.x3d.nodes import Node, Route, Source, Value, event_field


@dataclass(slots=True, eq=False, repr=False)
class Written(Node):
    """A node as the file has it."""

    prototype: "Prototype | None" = None
    links: dict[str, str] = field(default_factory=dict)  # its field IS that of the PROTO


@dataclass(slots=True, eq=False, kw_only=True)
class Prototype:
    """A PROTO, which has a body, or an EXTERNPROTO, which has addresses."""

    name: str
    source: Source
    defaults: dict[str, Value]
    body: "Scope | None" = None
    urls: tuple[str, ...] = ()


class Scope:
    """The nodes, names and routes of a file or of a PROTO's body."""

    def __init__(self, source: Source, files: Files, outer: "Scope | None" = None) -> None:
        self.source = source
        self.files = files
        self.roots: list[Node] = []
        self.routes: list[Route] = []
        self.prototypes: ChainMap[str, Prototype] = (
            outer.prototypes.new_child() if outer else ChainMap()
        )
        self.names: dict[str, Node] = {}  # a repeated name means the latest
        self._open: list[Node] = []
        self._outside = outer.depth + 1 if outer else 0
        self._early_routes: list[tuple[int, str, str, str, str]] = []
        self._count = 0

    @property
    def depth(self) -> int:
        return self._outside + len(self._open)

    def error(self, line: int, text: str) -> FormatError:
        return FormatError(f"{self.source.name}, line {line}: {text}")

    def inner(self, line: int) -> "Scope":
        self._check_depth(line)
        return Scope(self.source, self.files, self)

    def begin(self, kind: str, name: str, line: int) -> Written:
        """Open a node; `end` closes it."""
        self._check_depth(line)
        self._count += 1
        if self._count > limits.MAX_NODES:
            raise self.error(line, f"there are more than {limits.MAX_NODES:,} nodes. Simplify it.")
        node = Written(kind, name, self.source, line, prototype=self.prototypes.get(kind))
        if name:
            self.names[name] = node
        self._open.append(node)
        return node

    def end(self) -> None:
        self._open.pop()

    def use(self, name: str, line: int) -> list[Node]:
        """The node of that name, unless there is none or it would hold itself."""
        node = self.names.get(name)
        if node is not None and node not in self._open:
            return [node]
        if node is None or self._open[-1].type != "Script":  # a Script may refer to its parent
            cause = "has no DEF" if node is None else "is inside that node itself"
            self.files.note(f"{self.source.name}, line {line}: USE {name} {cause}; it is left out.")
        return []

    def route(self, line: int, source: str, output: str, target: str, input_: str) -> None:
        if source in self.names and target in self.names:
            ends = self.names[source], event_field(output), self.names[target], event_field(input_)
            self.routes.append(Route(*ends))
        else:
            self._early_routes.append((line, source, output, target, input_))

    def close(self) -> None:
        """Connect the routes that came before their nodes."""
        for line, source, output, target, input_ in tuple(self._early_routes):
            if unknown := [name for name in (source, target) if name not in self.names]:
                self.files.note(
                    f"{self.source.name}, line {line}: a ROUTE names {unknown[0]}, which has no "
                    "DEF; it is left out."
                )
            else:
                self.route(line, source, output, target, input_)

    def declare_unit(self, category: str, factor: float, line: int) -> None:
        if not factor > 0:
            raise self.error(line, f"the UNIT of {category} needs a factor above 0.")
        if category == "length":
            self.source.metres = factor
        elif category == "angle":
            self.source.radians = factor

    def _check_depth(self, line: int) -> None:
        if self.depth >= limits.MAX_DEPTH:
            raise self.error(line, f"nodes nest more than {limits.MAX_DEPTH} deep. Flatten them.")
