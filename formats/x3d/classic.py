"""The grammar of VRML97 and of X3D's ClassicVRML encoding."""

import numpy as np

from townsfolk.formats.x3d.nodes import Node, Value
from townsfolk.formats.x3d.scanner import Scanner
from townsfolk.formats.x3d.scope import Prototype, Scope, Written

_EVENTS = ("eventIn", "eventOut", "inputOnly", "outputOnly")
_FIELDS = ("field", "exposedField", "initializeOnly", "inputOutput")
_TRUTH = ("TRUE", "FALSE", "true", "false")


def parse_classic(text: str, scope: Scope) -> None:
    """Fill `scope` with the statements of a file."""
    parser = _Parser(Scanner(text, scope.source.name), scope)
    while parser.scanner.next:
        if not parser.header():
            scope.roots += parser.statement()
    scope.close()


class _Parser:
    def __init__(self, scanner: Scanner, scope: Scope) -> None:
        self.scanner = scanner
        self.scope = scope

    def header(self) -> bool:
        scanner = self.scanner
        if scanner.accept("PROFILE"):
            scanner.word("a profile")
        elif scanner.accept("COMPONENT"):
            component = scanner.word("a component")
            while not component.partition(":")[2]:
                component += scanner.word("a component's level")
        elif scanner.accept("META"):
            scanner.string()
            scanner.string()
        elif scanner.accept("UNIT"):
            line, category = scanner.line, scanner.word("what the unit measures")
            scanner.word("the unit's name")
            self.scope.declare_unit(category, float(scanner.numbers()[0]), line)
        else:
            return False
        return True

    def statement(self) -> list[Node]:
        return [] if self._declaration() else self._node()

    def _declaration(self) -> bool:
        scanner, line = self.scanner, self.scanner.line
        if scanner.accept("ROUTE"):
            start = self._event()
            scanner.expect("TO", "in a ROUTE")
            self.scope.route(line, *start, *self._event())
        elif scanner.accept("PROTO"):
            self._prototype(external=False)
        elif scanner.accept("EXTERNPROTO"):
            self._prototype(external=True)
        elif scanner.accept("IMPORT") or scanner.accept("EXPORT"):
            scanner.word("a node's name")
            if scanner.accept("AS"):
                scanner.word("a node's name")
        else:
            return False
        return True

    def _event(self) -> tuple[str, str]:
        text = self.scanner.word("NODE.field")
        while text.endswith(".") or self.scanner.next == ".":
            text += self.scanner.word("a field's name")
        node, _, event = text.rpartition(".")
        return node, event

    def _prototype(self, *, external: bool) -> None:
        scanner = self.scanner
        name = scanner.word("the name of the PROTO")
        prototype = Prototype(name=name, source=self.scope.source, defaults={})
        inner = _Parser(scanner, self.scope.inner(scanner.line))
        scanner.expect("[", f"before the fields of {name}")
        while not scanner.accept("]"):
            if scanner.next_word not in _EVENTS + _FIELDS:
                raise scanner.unexpected(f'a field of {name} or "]"')
            field, has_value = self._interface()
            if has_value and not external:
                prototype.defaults[field] = inner._value()
        if external:
            prototype.urls = tuple(url for url in self._value() if isinstance(url, str))
        else:
            scanner.expect("{", f"before the body of {name}")
            while not scanner.accept("}"):
                inner.scope.roots += inner.statement()
            inner.scope.close()
            prototype.body = inner.scope
        self.scope.prototypes[name] = prototype

    def _interface(self) -> tuple[str, bool]:
        """The name in a field's declaration, and whether it is of the kind that has a value."""
        access = self.scanner.word("a field")
        self.scanner.word("a field's type")
        return self.scanner.word("a field's name"), access in _FIELDS

    def _node(self) -> list[Node]:
        scanner, line = self.scanner, self.scanner.line
        if scanner.accept("NULL"):
            return []
        if scanner.accept("USE"):
            return self.scope.use(scanner.word("a name after USE"), line)
        name = ""
        while scanner.accept("DEF"):  # browsers put up with a name that is given twice
            name = scanner.word("a name after DEF")
        kind = scanner.word("a node")
        scanner.expect("{", f"after {kind[:40]}")
        node = self.scope.begin(kind, name, line)
        while not scanner.accept("}"):
            if scanner.next_word in ("DEF", "USE"):  # hand-written files forget "children"
                node.fields["children"] = (*node.nodes("children"), *self._node())
            elif not self._declaration():
                self._field(node)
        self.scope.end()
        return [node]

    def _field(self, node: Written) -> None:
        scanner = self.scanner
        if scanner.next_word in _EVENTS + _FIELDS:  # Scripts and shaders declare their own
            field, has_value = self._interface()
        else:
            wanted = f'a field or the "}}" of the {node.type} of line {node.line}'
            field, has_value = scanner.word(wanted), True
        if scanner.accept("IS"):
            node.links[field] = scanner.word("a field of the PROTO")
        elif has_value:
            node.fields[field] = self._value()

    def _value(self) -> Value:
        scanner = self.scanner
        several = scanner.accept("[")
        value: Value
        if scanner.at_number:
            value = scanner.numbers()
        elif scanner.next == '"':
            strings = [scanner.string()]
            while scanner.next == '"':
                strings.append(scanner.string())
            value = tuple(strings)
        elif scanner.next_word in _TRUTH:
            flags = []
            while scanner.next_word in _TRUTH:
                flags.append(scanner.word("TRUE or FALSE").upper() == "TRUE")
            value = np.array(flags, np.float64)
        else:
            nodes = [] if several else self._node()
            while several and scanner.next_word:
                nodes += self.statement()
            value = tuple(nodes)
        if several:
            scanner.expect("]", "at the end of a list")
        return value
