"""What Prisma's schema forbids. Its names resolve by TypeScript's rules, as its client's do."""

from ..common.checks import LanguageChecks


class PrismaChecks(LanguageChecks):
    checks_types = False
    implements = "never"


CHECKS = PrismaChecks()
