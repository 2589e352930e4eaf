"""Ruby: control flow, patterns and assignment, which give local variables their types."""

from tree_sitter import Node

from ...facts import CALL, CONDITIONAL, GUARDED, MEMBER, SPREAD, TYPE, UNKNOWN, WRITE
from ..common.extractor import on
from .expressions import CONSTANTS, RubyValues


class RubyFlow(RubyValues):
    @on("program", "body_statement", "block_body", "then", "else", "begin", "do", "in")
    @on("parenthesized_statements")
    def statements(self, node: Node) -> int:
        parts, guard, value = node.named_children, self.guard, UNKNOWN
        if node.type[0] == "b" and any(self.catches_misuse(part) for part in parts[-3:]):
            self.guard = GUARDED
        previous = None
        for part in parts:
            kind = part.type
            if kind == "rescue":
                value = self.union((value, self.conditionally([part])))
            elif kind in ("ensure", "heredoc_body"):
                self.descend(part)
            elif kind != "comment":
                if previous == "call" and value == len(self.terms) - 1:
                    self.mark_call(value)
                value, previous = self.handlers[part.kind_id](self, part), kind
        self.guard = guard
        return value

    def catches_misuse(self, node: Node) -> bool:
        if node.type != "rescue":
            return False
        caught = node.child_by_field_name("exceptions")
        errors = ("NameError", "NoMethodError", "ArgumentError", "LoadError")
        return caught is not None and any(error in self.text(caught) for error in errors)

    @on("rescue")
    def rescue(self, node: Node) -> int:
        listed = self.parts(node.child_by_field_name("exceptions"))
        caught = self.union([self.visit_as(error, TYPE) for error in listed])
        for variable in self.parts(node.child_by_field_name("variable")):
            self.bind(variable, caught or self.builtin("Exception"), node)
        return self.visit(node.child_by_field_name("body"))

    @on("if", "unless", "elsif", "conditional", "if_modifier", "unless_modifier")
    def branch(self, node: Node) -> int:
        condition, field = node.child_by_field_name("condition"), node.child_by_field_name
        saved, text = (self.conditional, self.guard), self.text(condition or node)
        self.visit(condition)
        self.conditional = CONDITIONAL
        if "defined?" in text or "respond_to?" in text or "VERSION" in text:
            self.guard = GUARDED
        body = field("consequence") or field("body")
        subject, tested = self.type_test(condition) if "_a?" in text or "_of?" in text else ("", 0)
        before = self.scope.copy()
        is_negated = node.type.startswith("unless")
        value = self.narrowed(subject, UNKNOWN if is_negated else tested, body)
        taken, self.scope = self.scope, dict.fromkeys(self.scope, UNKNOWN) | before
        other = self.visit(field("alternative"))
        self.merge(taken)
        if is_negated and tested and body and self.text(body).strip().startswith(("ret", "raise")):
            self.scope[subject] = tested
        self.conditional, self.guard = saved
        return self.union((value, other))

    def type_test(self, condition: Node | None) -> tuple[str, int]:
        """The local and the class of `x.is_a?(Foo)`."""
        parts = self.parts(condition) if condition and condition.type == "call" else []
        if len(parts) != 3 or self.text(parts[1]) not in ("is_a?", "kind_of?", "instance_of?"):
            return "", UNKNOWN
        if (subject := self.text(parts[0])) not in self.scope:
            return "", UNKNOWN
        classes = [part for part in self.parts(parts[2]) if part.type in CONSTANTS]
        first = len(self.terms)
        tested = self.union([self.visit_as(part, TYPE) for part in classes])
        self.drop_sites(first)
        return subject, tested

    def narrowed(self, subject: str, tested: int, body: Node | None) -> int:
        if not tested or subject not in self.scope:
            return self.visit(body)
        before, self.scope[subject] = self.scope[subject], tested
        value = self.visit(body)
        if self.scope[subject] == tested:
            self.scope[subject] = before
        return value

    @on("case", "case_match")
    def case(self, node: Node) -> int:
        subject, values = node.child_by_field_name("value"), []
        self.visit(subject)
        for arm in self.parts(node)[subject is not None :]:
            before, body, tested = self.scope.copy(), arm.child_by_field_name("body"), []
            for pattern in arm.children_by_field_name("pattern"):
                inner = self.parts(pattern) if pattern.type == "pattern" else []
                if inner and inner[0].type in CONSTANTS and not self.text(inner[0]).isupper():
                    tested.append(self.visit_as(inner[0], TYPE))
                else:
                    (self.visit if inner else self.pattern)(pattern)
            self.visit(arm.child_by_field_name("guard"))
            name = self.text(subject) if subject else ""
            body = body if arm.type in ("when", "in_clause") else arm
            values.append(self.narrowed(name, self.union(tested), body))
            self.merge(before)
        return self.union(values)

    @on("match_pattern", "test_pattern")
    def matching(self, node: Node) -> int:
        self.visit(node.child_by_field_name("value"))
        if pattern := node.child_by_field_name("pattern"):
            self.pattern(pattern)
        return UNKNOWN

    def pattern(self, node: Node) -> None:
        kind, parts = node.type, self.parts(node)
        if kind == "identifier" or (kind == "keyword_pattern" and len(parts) == 1):
            self.scope[self.text(node).rstrip(":")] = UNKNOWN
        elif kind == "as_pattern" and parts[0].type in CONSTANTS:
            self.scope[self.text(parts[-1])] = self.visit_as(parts[0], TYPE)
        elif kind.endswith(("_pattern", "_parameter")) and "reference" not in kind:
            for part in parts:
                self.pattern(part)
        else:
            self.visit(node)

    @on("for")
    def for_(self, node: Node) -> int:
        element = self.item(self.visit(node.child_by_field_name("value")), 0)
        if target := node.child_by_field_name("pattern"):
            self.bind(target, element, node)
        self.visit(node.child_by_field_name("body"))
        return UNKNOWN

    @on("return")
    def return_(self, node: Node) -> int:
        values = [self.visit(part) for listed in self.parts(node) for part in self.parts(listed)]
        self.results += values if len(values) == 1 else []
        return UNKNOWN

    def bind(self, target: Node, value: int, whole: Node) -> int:
        """Assign to a target. Gives the site that is written to, if there is one."""
        kind = target.type
        if kind == "identifier":
            self.scope[self.text(target)] = value
        elif kind in ("left_assignment_list", "destructured_left_assignment", "rest_assignment"):
            for position, part in enumerate(self.parts(target)):
                self.bind(part, self.item(value, position), whole)
        elif kind == "call" and (method := target.child_by_field_name("method")):
            holder = self.visit(target.child_by_field_name("receiver"))
            line = method.start_point[0] + 1
            site = self.site(MEMBER, self.text(method) + "=", line, CALL, holder)
            self.terms[site].arguments = (value,)
            self.terms[site].flags |= self.doubt(holder)
            return site
        elif kind == "element_reference":
            whole_value, *_ = [self.visit(part) for part in target.named_children]
            if whole_value:
                site = self.site(MEMBER, "[]=", target.start_point[0] + 1, CALL, whole_value)
                self.terms[site].flags |= SPREAD
        else:
            return self.visit_as(target, WRITE)
        return UNKNOWN
