import pytest

from support.repos import make_repo

GRADLE = {
    "build.gradle": "dependencies { implementation 'acme:money:1' }\n",
    "Till.kt": "import acme.*\nfun pay() = Coin().flip()\n",
}
MAVEN = {
    "pom.xml": "<project><groupId>acme</groupId><artifactId>money</artifactId></project>",
    "src/acme/Coin.java": "package acme;\npublic class Coin { public void flip() {} }\n",
}
NUGET = {
    "Acme.Money.csproj": "<Project />",
    "Coin.cs": "namespace Acme;\nstatic class Coin { public static void flip(this string s) {} }",
}
DOTNET = {
    "Shop.csproj": '<Project><PackageReference Include="acme.money" Version="1" /></Project>',
    "Till.cs": 'using Acme;\nclass Till { void Pay() => "a".flip(); }\n',
}
SWIFTPM = {
    "Package.swift": 'let package = Package(name: "money", targets: [.target(name: "Coins")])',
    "Sources/Coins/Coin.swift": "public struct Coin { public func flip() {} }",
}
SWIFT = {
    "Package.swift": 'Package(dependencies: [.package(url: "https://x/Money.git", from: "1.0.0")])',
    "Till.swift": "import Coins\nfunc pay() { Coin().flip() }\n",
}
NPM = {"package.json": '{"name": "money"}', "index.js": "export class Coin { flip() {} }"}
ALIASED = {
    "package.json": '{"dependencies": {"cash": "npm:money@^1"}}',
    "till.js": 'import { Coin } from "cash"\nnew Coin().flip()\n',
}


@pytest.mark.parametrize(
    ("published", "using"), [(MAVEN, GRADLE), (NUGET, DOTNET), (SWIFTPM, SWIFT), (NPM, ALIASED)]
)
def test_callers_cross_to_the_repository_that_uses_a_package(tmp_path, revgraph, published, using):
    _, source = using
    contents = {"library": published, "shop": using, "stranger": {source: using[source]}}
    repos = [make_repo(tmp_path / name, files).path for name, files in contents.items()]
    assert revgraph("index", *repos).exit_code == 0
    answer = revgraph("callers", "Coin.flip", "--repo", repos[0], "--format", "json").json
    assert [(use["repo"], use["path"]) for use in answer["callers"]] == [("shop", source)]
