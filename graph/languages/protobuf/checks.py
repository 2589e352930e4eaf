"""What Protobuf forbids."""

from ..common.checks import LanguageChecks


class ProtobufChecks(LanguageChecks):
    checks_types = False
    implements = "never"
    ecosystem = "buf"


CHECKS = ProtobufChecks()
