"""Parses a formula into postfix order. Nothing in it is ever evaluated as Python."""

import re
import reprlib
from collections.abc import Iterator
from typing import NamedTuple

from ascendc_skills.errors import InputError

MOST_NESTING = 100  # brackets, calls and signs inside one another
MOST_NAME = 64  # characters in a name or a number

# Operations go by the names of their Ascend C instructions.
_LEVELS = {"+": "Add", "-": "Sub"}, {"*": "Mul", "/": "Div"}  # loosest first
SYMBOLS = {operation: symbol for level in _LEVELS for symbol, operation in level.items()}
FUNCTIONS = {"exp": "Exp", "log": "Ln", "sqrt": "Sqrt", "abs": "Abs", "max": "Max", "min": "Min"}
BINARY = {*SYMBOLS, "Max", "Min"}

_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)|(?P<name>[^\W\d]\w*)|(?P<mark>\*\*|\S)"
)
_HINTS = dict.fromkeys(("**", "^"), "; there is no power, so write x * x or exp(y * log(x))")


class Token(NamedTuple):
    kind: str  # number, name or operation; while parsing also mark and end
    text: str
    column: int

    def error(self, message: str, hint: str = "") -> InputError:
        return InputError(f"{message} at column {self.column}{hint}")


def postfix(text: str) -> Iterator[Token]:
    """Operands, each followed in time by its operation. It reads no further than it is asked to."""
    parser = _Parser(text)
    yield from parser.expression(0)
    parser.expect("", "an operator")


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = (Token(str(each.lastgroup), each[0], each.start() + 1) for each in _TOKEN.finditer(text))
        self._end = self._next = Token("end", "", len(text.rstrip()) + 1)
        self._take()

    def _take(self) -> Token:
        token, self._next = self._next, next(self._tokens, self._end)
        if len(self._next.text) > MOST_NAME:
            raise self._next.error(f"a {self._next.kind} longer than the limit of {MOST_NAME} characters")
        return token

    def expect(self, text: str, wanted: str) -> None:
        if (token := self._take()).text != text:
            raise _unexpected(token, wanted)

    def expression(self, depth: int, level: int = 0) -> Iterator[Token]:
        if level == len(_LEVELS):
            yield from self._operand(depth)
            return
        yield from self.expression(depth, level + 1)
        while self._next.text in _LEVELS[level]:
            mark = self._take()
            yield from self.expression(depth, level + 1)
            yield Token("operation", _LEVELS[level][mark.text], mark.column)

    def _operand(self, depth: int) -> Iterator[Token]:
        token = self._take()
        if depth > MOST_NESTING:
            raise token.error(f"nested deeper than the limit of {MOST_NESTING} levels")
        if token.text in _LEVELS[0]:
            yield from self._operand(depth + 1)
            if token.text == "-":
                yield Token("operation", "Neg", token.column)
        elif token.text == "(":
            yield from self.expression(depth + 1)
            self.expect(")", "an operator or ')'")
        elif token.kind == "name" and self._next.text == "(":
            yield from self._call(token, depth + 1)
        elif token.kind in ("name", "number"):
            yield token
        else:
            raise _unexpected(token, "a name, a number or '('")

    def _call(self, name: Token, depth: int) -> Iterator[Token]:
        if (operation := FUNCTIONS.get(name.text.lower())) is None:
            raise name.error(f"unknown function {name.text!r}", f"; there are {', '.join(FUNCTIONS)}")
        applied, binary, arguments = Token("operation", operation, name.column), operation in BINARY, 0
        while not arguments or self._next.text == ",":
            self._take()
            yield from self.expression(depth)
            arguments += 1
            if binary == (arguments > 1):
                yield applied
        self.expect(")", "an operator, ',' or ')'")
        if binary != (arguments > 1):
            raise name.error(f"{name.text} takes {'two or more arguments' if binary else 'one argument'}")


def _unexpected(token: Token, wanted: str) -> InputError:
    found = reprlib.repr(token.text) if token.text else "the end"
    return token.error(f"expected {wanted}, but found {found}", _HINTS.get(token.text, ""))
