# Write the call table of a Ruby project as its own tests run it.
#
# Usage, in the project: CALLS=OUT.tsv ruby -Ilib -Itest -r PATH/ruby_calls.rb TEST_SCRIPT
# A row names the method that ran, or one that it overrides. Calls that never ran have no rows.
# `new`, `super` and operators are not sites.

require "prism"

module RubyCalls
  ROOT = "#{Dir.pwd}/"
  NAME = /\A[a-zA-Z_]\w*[?!=]?\z/

  def self.relative(path)
    path = File.expand_path(path || "/")
    path.delete_prefix(ROOT) if path.start_with?(ROOT) && File.file?(path)
  end

  NODES = Hash.new do |known, path|
    nodes = known[path] = [Prism.parse_file(path).value]
    nodes.each { |node| nodes.concat(node.compact_child_nodes) }
  end

  # The lines of a file on which each name is called.
  def self.written_calls(path)
    calls = NODES[path].grep(Prism::CallNode).select { _1.message_loc && _1.name != :new }
    calls.map { |call| [call.message_loc.start_line, call.name] }.select { _2.match?(NAME) }.to_set
  end

  # Ruby places an alias at its original, and an accessor at the first line of its `attr_reader`.
  def self.declaring_symbols(path, name)
    symbols = NODES[path].flat_map do |node|
      next [node.new_name] if node.is_a?(Prism::AliasMethodNode)
      next [] unless node.is_a?(Prism::CallNode) && node.name.match?(/\A(attr|alias_method|def_)/)

      node.arguments&.arguments || []
    end
    named = symbols.grep(Prism::SymbolNode).select { _1.unescaped.chomp("=") == name.to_s.chomp("=") }
    named.map { [path, _1.location.start_line] }
  end

  def self.places(owner, name)
    method = owner.instance_method(name)
    method = method.super_method while method.owner != owner && method.super_method
    path, line = method.source_location
    home = relative(Object.const_source_location(owner.name)&.first) rescue nil
    homes = [relative(path), (home if method.original_name != name || !relative(path))].compact
    symbols = homes.flat_map { declaring_symbols(_1, name) }
    [relative(path) ? [relative(path), line] : ["-", 0], *symbols]
  end

  # Where the method and those that it overrides are defined, for a class that received it.
  def self.definitions(receiver, name)
    owners = receiver.ancestors.select do |owner|
      owner.method_defined?(name, false) || owner.private_method_defined?(name, false)
    end
    owners.flat_map { |owner| places(owner, name) }.uniq
  end

  def self.write(seen)
    written = Hash.new { |known, path| known[path] = written_calls(path) }
    defined = Hash.new { |known, key| known[key] = definitions(*key) }
    rows = seen.flat_map do |path, line, name, receiver|
      next [] unless (own = relative(path)) && written[own].include?([line, name])

      defined[[receiver, name]].map { |target| [own, line, name, *target].join("\t") }
    end
    File.write(ENV.fetch("CALLS"), rows.uniq.map { "#{_1}\n" }.join)
  end

  CLASS = Kernel.instance_method(:class)
  seen = Set.new
  trace = TracePoint.new(:call, :c_call) do |event|
    place = event.event == :call ? caller_locations(2, 1)&.first : event
    next if place&.path.nil? || (place.path.start_with?("/") && !place.path.start_with?(ROOT))

    # A method of one object, or of a module that extends it, is not found through its class.
    receiver = Module === event.self ? event.self.singleton_class : CLASS.bind_call(event.self)
    receiver = event.defined_class unless receiver <= event.defined_class
    seen << [place.path, place.lineno, event.callee_id, receiver]
  end
  process = Process.pid
  at_exit do
    trace.disable
    write(seen) if Process.pid == process
  end
  trace.enable
end
