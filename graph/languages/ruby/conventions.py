"""How code in Ruby is loaded, and how its tests are found."""

from ..common.conventions import Conventions

CONVENTIONS = Conventions(
    linked_by="name",
    test_name=r"(_(test|spec)|(^|/)test/(.*/)?test_[^/]*)\.rb$",
    ecosystems=("gem",),
    set_up_files=r"\.rspec|Rakefile|Gemfile\.lock|(spec|test|rails)_helper\.rb|\.ruby-version",
    scanners=("const_get", "constantize", "Dir[", "Dir.glob", "Zeitwerk", "eager_load"),
    applications=("Rails::Application", "Rails::Engine", "Hanami::App"),
    processes=("Open3", "system(", "spawn(", "IO.popen", "%x", "aruba"),
    reopens_types=True,
    hooks=r"to_(s|str|a|ary|h|hash|i|int|proc|json|param|partial_path)|as_json|inspect|each|hash"
    r"|eql\?|coerce|method_missing|respond_to_missing\?|const_missing|inherited|included|extended"
    r"|prepended|method_added|initialize_(copy|dup|clone)|marshal_(dump|load)|deconstruct(_keys)?",
    lookups=r"send\b|\b(method|try!?|const_get|respond_to\?)[( ]|constantize|_eval\b",
    own_lookups=r"(?<![\w.])(self\.)?(public_)?send[( ][a-z_@]",
)
