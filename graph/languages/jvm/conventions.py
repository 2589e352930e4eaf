"""How code in Java and Kotlin is loaded, and how its tests are found."""

from ..common.conventions import CLASS_TEST, Conventions

CONVENTIONS = Conventions(
    linked_by="name",
    test_name=rf"(^|/)\w*[tT]est\w*/.*{CLASS_TEST}",
    ecosystems=("maven",),
    set_up_files=r"settings\.gradle(\.kts)?|gradle\.properties",
    scanners=("Class.forName(", "loadClass(", "ServiceLoader.load", "Reflections("),
    containers=(
        *("springframework.boot.test", "springframework.test.context", "SpringApplication"),
        *("@SpringBootTest", "@WebMvcTest", "@DataJpaTest", "@ContextConfiguration"),
        *("runApplication", "ComponentScan", "ApplicationContext(", "quarkus.test"),
        *("micronaut.test", "arquillian", "dropwizard.testing", "jersey.test", "robolectric"),
        *("HiltAndroidTest", "cucumber", "archunit", "ClassGraph", "EntityManagerFactory("),
    ),
    processes=("ProcessBuilder", "getRuntime().exec", "GradleRunner"),
    names_need_package=True,
    is_compiled=True,
    plain_decorators=r"SuppressWarnings|Nullable|FunctionalInterface|Jvm\w+",
    hooks=r"toString|equals|hashCode|finalize|clone|(read|write)Object|readResolve|writeReplace"
    r"|component\d+|invoke|[gs]etValue",
    lookups=r"get(Declared)?(Method|Field)\(|forName\(|findVirtual\(",
)
