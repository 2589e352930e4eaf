"""The annotations that mean something to the graph, in any language of the JVM."""

TEST_ANNOTATIONS = ("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate")
