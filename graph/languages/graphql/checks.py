"""What GraphQL forbids."""

from ..common.checks import LanguageChecks


class GraphqlChecks(LanguageChecks):
    checks_types = False
    extends_all = True  # a new query may be for a schema that the repository does not have
    implements = "never"
    super_words = ()


CHECKS = GraphqlChecks()
