#!/usr/bin/env python3
"""Fail if Rust source files use each other's items in a circle.

A file depends on the file that defines an item which it imports, or names by a path such as `crate::a::b` or
`child::b`. Re-exports are followed to the definition. `mod x;` and `pub use` make no dependency by themselves, and
what is under `#[cfg(test)]` is skipped. Method calls are not seen, since that would take type inference.

With arguments, only the circles that pass through a file under one of those paths are reported.
"""

import re
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CRATE_ROOTS = ["engine/src/lib.rs", "hooks/src/main.rs"]
TOKEN = re.compile(
    r"""
      //[^\n]* | /\*.*?\*/
    | [bc]?r(?P<hashes>\#*)".*?"(?P=hashes) | [bc]?"(?:\\.|[^"\\])*" | b?'(?:\\.[^']*|[^'\\])'
    | (?P<code>\w+ | :: | \S)
    """,
    re.VERBOSE | re.DOTALL,
)
TEST_ONLY = ["#", "[", "cfg", "(", "test", ")", "]"]
DEFINING = {"const", "enum", "fn", "static", "struct", "trait", "type", "union"}

ItemPath = tuple[str, ...]
# For each file, the files that it depends on, each with the items that it uses from there.
Graph = dict[Path, dict[Path, set[str]]]


@dataclass
class Module:
    file: Path
    # Where the files of its child modules are.
    folder: Path
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    defined: set[str] = field(default_factory=set)
    imports: dict[str, ItemPath] = field(default_factory=dict)
    globs: list[ItemPath] = field(default_factory=list)
    used: set[ItemPath] = field(default_factory=set)

    def root(self) -> "Module":
        return self.parent.root() if self.parent else self

    def with_descendants(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.with_descendants()


@dataclass
class Item:
    module: Module
    name: str


def end_of_item(tokens: list[str], start: int) -> int:
    """The position after the `;` or the block that ends the item at `start`."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] in ("(", "[", "{")) - (tokens[at] in (")", "]", "}"))
        if depth < 0:
            return at
        if depth == 0 and tokens[at] in (";", "}"):
            return at + 1
    return len(tokens)


def use_tree(tokens: list[str]) -> Iterator[tuple[str, ItemPath]]:
    """Each name that a `use` brings in, with its path. The name of a glob is `*`."""
    prefixes: list[ItemPath] = [()]
    path: ItemPath = ()
    name = ""
    for previous, token in zip(["use", *tokens], tokens):
        if token == "{":
            prefixes.append(path)
            name = ""
        elif token in (",", "}", ";"):
            if name:
                yield name, path
            if token == "}":
                prefixes.pop()
            path, name = prefixes[-1], ""
        elif previous == "as" or token == "*":
            name = token
        elif token == "self" and path:
            name = path[-1]
        elif token not in ("::", "as"):
            path, name = (*path, token), token


def read_tokens(module: Module, tokens: list[str]) -> None:
    at = depth = 0
    while at < len(tokens):
        token, previous, end = tokens[at], tokens[at - 1] if at else "", at + 1
        if tokens[at : at + len(TEST_ONLY)] == TEST_ONLY:
            end = end_of_item(tokens, at)
        elif token == "mod":
            name, end = tokens[at + 1], end_of_item(tokens, at)
            module.children[name] = read_child(module, name, tokens[at + 2 : end])
        elif token == "use" and tokens[at + 1] != "<":
            end = tokens.index(";", at) + 1
            for name, path in use_tree(tokens[at + 1 : end]):
                if name == "*":
                    module.globs.append(path)
                else:
                    module.imports[name] = path
                if previous not in ("pub", ")"):
                    module.used.add(path)
        elif token.isidentifier() and previous not in (".", "::"):
            while tokens[end : end + 1] == ["::"] and tokens[end + 1].isidentifier():
                end += 2
            if previous in DEFINING and depth == 0:
                module.defined.add(token)
            # A lone lower-case name is a use only in a call. Elsewhere it may be a variable or a field.
            elif end > at + 1 or token[0].isupper() or (previous != "fn" and tokens[end : end + 1] == ["("]):
                module.used.add(tuple(tokens[at:end:2]))
        else:
            depth += (token == "{") - (token == "}")
        at = end


def read_child(parent: Module, name: str, body: list[str]) -> Module:
    folder = parent.folder / name
    if body == [";"]:
        return read_file(
            folder / "mod.rs" if (folder / "mod.rs").exists() else folder.with_suffix(".rs"), folder, parent
        )
    inline = Module(parent.file, folder, parent)
    read_tokens(inline, body[1:-1])
    return inline


def read_file(file: Path, folder: Path, parent: Module | None) -> Module:
    module = Module(file, folder, parent)
    read_tokens(module, [match["code"] for match in TOKEN.finditer(file.read_text(encoding="utf-8")) if match["code"]])
    return module


def look_up(module: Module, name: str, is_last: bool, seen: frozenset[tuple[int, str]]) -> Module | Item | None:
    """What `name` means in `module`. A function may share its name with a module, and only ends a path."""
    relatives = {"crate": module.root(), "super": module.parent, "self": module}
    if name in relatives:
        return relatives[name]
    if name in module.defined and (is_last or name not in module.children):
        return Item(module, name)
    candidates = [module.imports[name]] if name in module.imports else []
    if name in module.children and not (is_last and candidates):
        return module.children[name]
    if (id(module), name) not in seen:
        for path in candidates or [(*glob, name) for glob in module.globs]:
            if found := resolve(module, path, seen | {(id(module), name)}):
                return found
    return None


def resolve(module: Module, path: ItemPath, seen: frozenset[tuple[int, str]] = frozenset()) -> Module | Item | None:
    """`None` for what is outside the crate."""
    found: Module | Item | None = module
    for count, name in enumerate(path, 1):
        if isinstance(found, Module):
            found = look_up(found, name, count == len(path), seen)
    return found


def dependencies(crate_root: Path) -> Graph:
    graph: Graph = {}
    for module in read_file(crate_root, crate_root.parent, None).with_descendants():
        edges = graph.setdefault(module.file, {})
        for path in module.used:
            item = resolve(module, path)
            if isinstance(item, Item) and item.module.file != module.file:
                edges.setdefault(item.module.file, set()).add(item.name)
    return graph


def shortest_circle(graph: Graph, first: Path, second: Path) -> list[Path] | None:
    """The shortest circle in which `first` depends on `second`."""
    routes, seen = deque([[first, second]]), {second}
    while routes:
        route = routes.popleft()
        if first in graph[route[-1]]:
            return route
        for following in sorted(graph[route[-1]].keys() - seen):
            seen.add(following)
            routes.append([*route, following])
    return None


def circles(graph: Graph) -> list[list[Path]]:
    """Enough short circles to show every dependency that is part of one."""
    found = [shortest_circle(graph, first, second) for first in sorted(graph) for second in sorted(graph[first])]
    distinct = {frozenset(circle): circle for circle in reversed(found) if circle}
    return sorted(distinct.values(), key=lambda circle: (len(circle), circle))


def main() -> None:
    wanted = [Path(argument).resolve() for argument in sys.argv[1:]] or [CHECKOUT]
    count = 0
    for crate_root in CRATE_ROOTS:
        graph = dependencies(CHECKOUT / crate_root)
        for circle in circles(graph):
            if any(file.is_relative_to(path) for file in circle for path in wanted):
                count += 1
                for user, definer in zip(circle, [*circle[1:], circle[0]]):
                    items = ", ".join(sorted(graph[user][definer]))
                    print(f"{user.relative_to(CHECKOUT)} uses {definer.relative_to(CHECKOUT)}: {items}")
                print()
    if count:
        sys.exit(f"import circles: {count}")


if __name__ == "__main__":
    main()
