import pytest

from revgraph.indexer.manifests import gradle
from revgraph.indexer.manifests.maven import parse_pom
from revgraph.indexer.manifests.nuget import parse_project

POM = """<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <parent><groupId>acme</groupId><artifactId>all</artifactId><version>2</version></parent>
  <artifactId> shop </artifactId>
  <properties><money>1.5</money></properties>
  <dependencies>
    <!-- <dependency><artifactId>gone</artifactId></dependency> -->
    <dependency>
      <groupId>${project.groupId}</groupId><artifactId>money</artifactId>
      <version>${money}</version>
    </dependency>
  </dependencies>
</project>
"""
PROJECT = r"""<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><PackageId>Acme.Shop</PackageId><Version>2.0</Version></PropertyGroup>
  <ItemGroup>
    <ProjectReference Include="..\Lib\Lib.csproj" />
    <PackageReference Include="Acme.Money"><Version>1.5</Version></PackageReference>
    <Using Include="Acme" /><Using Include="Acme.Math" Static="true" />
  </ItemGroup>
</Project>
"""
CATALOG = """[versions]
money = "1.5"
[libraries]
a = { module = "acme:money", version.ref = "money" }
b = "acme:tax:2"
c = { group = "acme", name = "post" }
d = 4
"""


@pytest.fixture(params=[("", "\n"), ("\ufeff", "\r\n")], ids=["clean", "bom-crlf"])
def saved(request):
    mark, newline = request.param
    return lambda text: (mark + text.replace("\n", newline)).encode()


def test_a_pom_inherits_from_its_parent_and_expands_properties(saved):
    pom = parse_pom(saved(POM))
    assert (pom.artifact, pom.dependencies) == (("acme", "shop", "2"), [("acme", "money", "1.5")])


def test_a_csproj(saved):
    assert parse_project(saved(PROJECT)) == (
        "Acme.Shop",
        "2.0",
        ["../Lib/Lib.csproj"],
        {"Acme.Money": "1.5"},
        ["Acme"],
    )


def test_gradle_scripts_and_catalogs(saved):
    files = {
        "settings.gradle.kts": saved('rootProject.name = "all"\n'),
        "build.gradle": saved("allprojects { group = 'acme' }\n"),
        "gradle.properties": saved("version=2.1\n"),
        "shop/build.gradle": saved("api project(':lib') // api 'a:b:1'\napi 'acme:tax:2'\n"),
    }
    assert gradle.coordinates("build.gradle", files.get) == ("acme", "all", "2.1")
    assert gradle.coordinates("shop/build.gradle", files.get) == ("acme", "shop", "2.1")
    assert gradle.parse_build(files["shop/build.gradle"]) == ([":lib"], [("acme", "tax", "2")])
    assert gradle.parse_catalog(saved(CATALOG)) == [
        ("acme", "money", "1.5"),
        ("acme", "tax", "2"),
        ("acme", "post", ""),
    ]


@pytest.mark.parametrize("data", [b"", b"\xff\x00<", b'<?xml version="1.0" encoding="no"?><a/>'])
def test_garbage_says_nothing(data):
    assert parse_pom(data).artifact == ("", "", "")
    assert parse_project(data).packages == {}
    assert gradle.parse_catalog(data) == []
    assert gradle.parse_build(data) == ([], [])
