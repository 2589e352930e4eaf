"""How code in Ruby is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="name",
    test_name=r"(_(test|spec)|(^|/)test/(.*/)?test_[^/]*)\.rb$",
    ecosystems=("gem",),
    set_up_files=(r"\.rspec|Rakefile|Gemfile\.lock|(spec|test|rails)_helper\.rb|\.ruby-version"),
    scanners=("const_get", "constantize", "Dir[", "Dir.glob", "Zeitwerk", "eager_load"),
    applications=("Rails::Application", "Rails::Engine", "Hanami::App"),
    processes=("Open3", "system(", "spawn(", "IO.popen", "%x", "aruba"),
    reopens_types=True,
)
