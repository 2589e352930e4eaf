"""TSX is TypeScript with JSX. It has a grammar of its own, since `<T>x` is a tag in it."""

from ..typescript.extractor import TypeScriptExtractor


class TsxExtractor(TypeScriptExtractor):
    grammar = "tsx"


EXTRACTOR = TsxExtractor
