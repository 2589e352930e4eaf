"""What Java and Kotlin both forbid, and what they let pass."""

from ..common.checks import LanguageChecks


class JvmChecks(LanguageChecks):
    missing_key_errors = ("BadSqlGrammar",)
    ecosystem = "maven"
    data_folders = (
        *LanguageChecks.data_folders,
        "test/resources",
        "main/resources",
        "test/res",
        "test/data",
    )
    system_namespaces = r"(javax?|jakarta|kotlin|android)(\..+)?"
    marker_bases = frozenset({"Serializable", "Cloneable", "Comparable"})
    standard_bases = r"(Runtime|IO|Illegal\w+)?(Error|Exception)|Throwable|Enum|Record|Object"
    standard_members = (
        r"(?i:(get|set|add|fillIn|print|init)?(name|(Localized)?message|cause|stackTrace|suppressed"
        r"|DeclaringClass))|ordinal|compareTo|describeConstable|values|valueOf|entries"
    )
    root_members = ("equals", "hashCode", "toString")
    checks_every_type = True
