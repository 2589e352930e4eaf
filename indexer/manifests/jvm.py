"""The Maven artifacts that a pom.xml, a Gradle script or a version catalog names."""

from . import gradle, maven
from .values import PackageInfo, Read


def read_package_info(path: str, data: bytes, read: Read) -> PackageInfo:
    if path.endswith(".xml"):
        pom = maven.parse_pom(data)
        group, name, version = pom.artifact
        libraries = pom.dependencies
    elif path.endswith(".toml"):
        group, name, version, libraries = "", "", "", gradle.parse_catalog(data)
    else:
        group, name, version = gradle.coordinates(path, read)
        libraries = gradle.parse_build(data).libraries
    requires = {f"{owner}:{artifact}": accepted for owner, artifact, accepted in libraries}
    return PackageInfo(f"{group}:{name}" if group and name else "", version, requires)
