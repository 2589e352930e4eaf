"""An Angular template in a file of its own. Its expressions are read as TypeScript."""

from ...facts import TYPE
from ..common.markup import Piecewise, supplied
from ..typescript.angular import read_template
from ..typescript.extractor import TypeScriptExtractor


class AngularExtractor(Piecewise, TypeScriptExtractor):
    def run(self) -> None:
        read_template(self, self.source, component=supplied(self, "this", 0, TYPE))


EXTRACTOR = AngularExtractor
