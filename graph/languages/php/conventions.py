"""How code in PHP is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="name",
    test_name=r"(Test|Cest)\.php$",
    ecosystems=("composer",),
    set_up_files=r"phpunit\.(dist\.)?xml(\.dist)?|composer\.lock|Pest\.php",
    scanners=("new $", "ReflectionClass(", "require $", "require_once $", "include $"),
    containers=("KernelTestCase", "WebTestCase", "ApiTestCase", "Orchestra\\Testbench"),
    applications=("Application::configure", "new Illuminate\\Foundation\\Application"),
    processes=("proc_open(", "shell_exec(", " exec(", "passthru(", "new Process("),
    settings_keys={"composer.json": ("autoload/files", "autoload-dev/files", "extra")},
    lookups=r"(->|::)[{$]|call_user_func|method_exists\(|is_callable\(|\$\w+\(|new \$",
    own_lookups=r"(\$this->|(static|self)::)\{?\$\w+\}?\(",
)
